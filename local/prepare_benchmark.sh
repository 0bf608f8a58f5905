#!/usr/bin/env bash
# Fill data/ from the benchmark corpora, or the demo's: any of the folders verification,
# nativeness, proficiency and languages, each with a recordings.tsv.
set -euo pipefail

voxcue step prepare-corpus benchmark "${1:?usage: $0 CORPUS}" data
