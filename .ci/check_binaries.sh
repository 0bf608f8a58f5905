#!/usr/bin/env bash
# Every base dependency, however indirect, must have wheels, so that set-up needs no compiler.
# Only the packages' metadata are fetched.
set -euo pipefail
root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m pip install --quiet --no-compile --target "$scratch" uv

version=$(<"$root/.python-version")
for machine in x86_64 aarch64; do
  echo "Python $version on $machine"
  "$scratch/bin/uv" pip compile --quiet --cache-dir "$scratch/cache" --only-binary :all: \
    --python-version "$version" --python-platform "$machine-manylinux_2_28" \
    "$root/pyproject.toml" >/dev/null
done
