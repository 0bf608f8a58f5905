# shellcheck shell=bash
# Source this before parse_options.sh, in a script that fills a folder.

_words=("$@")

# fill_once OUT INPUT... starts the script again under `voxcue step once`, which ends it if OUT is
# up to date or holds someone's files, and otherwise gives it an empty OUT.
fill_once() {
  [[ ${VOXCUE_FILLING:-} != "$(realpath -m -- "$1")" ]] || return 0
  local inputs=("${@:2}") word previous=
  for word in "${_words[@]}"; do
    [[ $previous != --config ]] || inputs+=("$word")
    previous=$word
  done
  exec voxcue step once "$1" --inputs "${inputs[@]}" -- "$0" "${_words[@]}"
}
