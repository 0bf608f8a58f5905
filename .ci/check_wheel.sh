#!/usr/bin/env bash
# Build the wheel, install it in a new environment outside the checkout, and start the recipe there.
set -euo pipefail
root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONDONTWRITEBYTECODE PYTHONPATH PYTHONPYCACHEPREFIX VOXCUE_PYTHON

python3 -m venv "an environment"
programs="$scratch/an environment/bin"
"$programs/pip" wheel --quiet --no-deps "$root"
"$programs/pip" install --quiet --no-compile voxcue-*.whl

# With neither the checkout nor any Python of its own on PATH, only the wheel can serve.
export PATH=/usr/bin:/bin
"$programs/voxcue" run --help | grep -e --stop-stage >/dev/null
"$programs/voxcue" run --conf "$root/tests/faults/short.conf" --nj 1 --stop-stage 1
[[ $(readlink work/steps) == *"an environment"* ]]
test -s work/exp/streams/mfcc/train/value.scp
