#!/usr/bin/env bash
# Fill data/ with synthetic speech, which is first made in demo_corpus/ at the [demo] sizes.
set -euo pipefail

voxcue step make-demo demo_corpus
local/prepare_benchmark.sh demo_corpus
