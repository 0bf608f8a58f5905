#!/usr/bin/env bash
# Train the built-in pack, and put it in this checkout's package.
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
usage="usage: $0 CORPORA WORK [options of run.sh]"
corpora=${1:?$usage} work=${2:?$usage}

"$root/run.sh" --conf conf/builtin.conf --corpus "$corpora" --work "$work" "${@:3}"
if [[ ! -d $work/model/systems/embedding ]]; then
  echo "$0: the speaker model is missing: name it in VOXCUE_SPEAKER_MODEL" >&2
  exit 1
fi

pack=$root/python/voxcue/pack/builtin
rm -rf "$pack"
cp -R "$work/model" "$pack"
find "$pack" -name '.*' -delete # the work folder's bookkeeping
