#!/usr/bin/env bash
# Train a built-in pack, and put it in this checkout's package.
set -euo pipefail
root=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
usage="usage: $0 builtin|builtin_language CORPORA WORK [options of run.sh]"
name=${1:?$usage} corpora=${2:?$usage} work=${3:?$usage}

case $name in
builtin) options=(--corpus "$corpora") needed=systems/embedding ;;
builtin_language) options=(--corpus "$corpora/languages" --labels language) needed=detectors/language ;;
*) echo "$usage" >&2 && exit 1 ;;
esac

"$root/run.sh" --conf "conf/$name.conf" "${options[@]}" --work "$work" "${@:4}"
if [[ ! -d $work/model/$needed ]]; then
  echo "$0: the pack lacks $needed, as its pretrained model could not be had" >&2
  exit 1
fi

pack=$root/python/voxcue/pack/$name
rm -rf "$pack"
cp -R "$work/model" "$pack"
find "$pack" -name '.*' -delete # the work folder's bookkeeping
