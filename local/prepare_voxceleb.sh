#!/usr/bin/env bash
# Fill data/ from VoxCeleb 1, 2 or both, with their trial lists and vox*_meta.csv.
set -euo pipefail

voxcue step prepare-corpus voxceleb "${1:?usage: $0 CORPUS}" data
