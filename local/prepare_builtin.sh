#!/usr/bin/env bash
# Fill data/ for the built-in pack, from the folders verification, proficiency, field/home and
# field/children of the benchmark corpora.
set -euo pipefail

voxcue step prepare-corpus builtin "${1:?usage: $0 CORPUS}" data
