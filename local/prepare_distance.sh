#!/usr/bin/env bash
# Fill data/ for conf/distance.conf, from the folders verification and languages of the benchmark.
set -euo pipefail

voxcue step prepare-corpus distance "${1:?usage: $0 CORPUS}" data
