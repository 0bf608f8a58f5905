#!/usr/bin/env bash
# Fill data/ from LibriSpeech: SPEAKERS.TXT and whichever train-*, dev-* and test-* are unpacked.
set -euo pipefail

voxcue step prepare-corpus librispeech "${1:?usage: $0 CORPUS}" data
