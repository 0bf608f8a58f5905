#!/usr/bin/env bash
# Fill data/ from vectors and labels alone, which are only read. conf/vectors.conf says where to look.
set -euo pipefail

voxcue step prepare-corpus vectors "${1:?usage: $0 CORPUS}" data
