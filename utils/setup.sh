#!/usr/bin/env bash
# Install what is missing of the Python dependencies and Kaldi, into the cache that path.sh names.
#
# Usage: utils/setup.sh [--conf FILE] [EXTRA...]
#  e.g.: utils/setup.sh dev gpu
#
# An EXTRA is a group of optional dependencies in pyproject.toml.
set -euo pipefail
here=$(dirname -- "${BASH_SOURCE[0]}")

conf= # also install the extras that this file lists as `extras = [...]`

# shellcheck source=utils/parse_options.sh
. "$here/parse_options.sh"
# shellcheck source=path.sh
. "$here/../path.sh"

if [[ $VOXCUE_ROOT$VOXCUE_CACHE == *:* ]]; then
  echo "$0: PATH cannot hold a folder with ':' in its name: move $VOXCUE_ROOT or $VOXCUE_CACHE" >&2
  exit 1
fi

# 3.14 comes first, since a later Python may have no onnxruntime. A pyenv shim may not run here.
mapfile -t pythons < <(type -ap python3.14 python3)
for python in ${VOXCUE_PYTHON:+"$VOXCUE_PYTHON"} "${pythons[@]}"; do
  if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null; then
    exec "$python" "$here/install.py" --conf="$conf" "$@"
  fi
  [[ ! ${VOXCUE_PYTHON:-} ]] || break
done
echo "$0: ${VOXCUE_PYTHON:-python3} is not Python 3.14 or later, which voxcue needs" >&2
exit 1
