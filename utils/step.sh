# shellcheck shell=bash disable=SC2154  # the options are those of the script that sources this
# Source this first in a script of steps/, which then works from any folder.

_utils=$(dirname -- "${BASH_SOURCE[0]}")
[[ ${VOXCUE_ROOT:-} ]] || "$_utils/setup.sh"
# shellcheck source=path.sh
. "$_utils/../path.sh"
nj=${nj:-$("$_utils/cores.sh")}

# paths LEAST "$@" sets `sets` to the arguments before the last LEAST - 1, and `dirs` to those.
# shellcheck disable=SC2034
paths() {
  local others=$(($1 - 1))
  shift
  (($# > others)) || refuse_option "give $((others + 1)) paths or more: see --help"
  sets=("${@:1:$#-others}") dirs=("${@:$#-others+1}")
}

# step NAME ARGUMENT... runs the Python behind a script, with the options that all of them have.
step() {
  [[ $nj =~ ^[1-9][0-9]*$ ]] || refuse_option "--nj takes a number from 1, not '$nj'"
  nj=$nj train_cmd=$cmd voxcue step "$1" --conf="$conf" --systems="${systems:-}" "${@:2}"
}
