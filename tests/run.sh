#!/usr/bin/env bash
# Set up what the tests need, and run them. Arguments go to pytest; paths are from the checkout.
#
# Usage: tests/run.sh [PYTEST ARGUMENT...]
#
# Tests of an extra skip until it is installed: utils/setup.sh gpu neural
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

utils/setup.sh dev
. ./path.sh
export HYPOTHESIS_STORAGE_DIRECTORY=$VOXCUE_CACHE/hypothesis
(($#)) || set -- --numprocesses 2
exec "${VOXCUE_PYTHON:-python}" -m pytest -o cache_dir="$VOXCUE_CACHE/pytest" --dist loadgroup "$@"
