#!/usr/bin/env bash
# Fill data/ from an existing Kaldi setup: the folder that holds its data/ and exp/, which are
# only read. conf/kaldi.conf says where to look.
set -euo pipefail

voxcue step prepare-corpus kaldi "${1:?usage: $0 CORPUS}" data
