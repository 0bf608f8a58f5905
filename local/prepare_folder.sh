#!/usr/bin/env bash
# Fill data/ from your own audio: a folder of speakers, a table or a Kaldi data directory.
# Speakers are split into train, dev and eval, and trials are made for them.
set -euo pipefail

voxcue step prepare-corpus folder "${1:?usage: $0 CORPUS}" data
