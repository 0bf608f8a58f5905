# shellcheck shell=bash
# Source this after setting a script's defaults. Each leading `--some-name value` then replaces
# the variable some_name, and "$@" keeps the other arguments. `--config FILE` reads assignments from
# a shell file first. `--help` prints the script's opening comment and its defaults.

# Help is read from the script itself, so it cannot drift: the options are the `name=value` lines
# above the one that sources this file, and a comment on such a line describes the option.
# Names here start with _ so that they hide no option.
print_help() {
  local _script=$1 _last_line=$2 _line _name _about _in_header=true
  while IFS= read -r _line; do
    if [[ $_line == '#!'* || $_line == '# shellcheck '* ]]; then
      continue
    elif $_in_header && [[ $_line == '#'* ]]; then
      echo "${_line:2}"
      continue
    elif $_in_header; then
      _in_header=false
      printf '\nOptions, with their defaults:\n'
    fi
    [[ $_line != *BASH_SOURCE* ]] || continue # where the script lies is no option
    [[ $_line =~ ^([a-z][a-z0-9_]*)= ]] || continue
    _name=${BASH_REMATCH[1]} _about=
    [[ $_line != *' # '* ]] || _about=${_line#* # }
    printf '  %-32s %s\n' "--${_name//_/-} ${!_name:-\"\"}" "$_about"
  done < <(head -n "$_last_line" "$_script")
}

refuse_option() {
  echo "$0: $1" >&2
  exit 2
}

set_option() {
  local _name=${1#--}
  _name=${_name//-/_}
  [[ $_name =~ ^[a-z][a-z0-9_]*$ && -v $_name ]] ||
    refuse_option "there is no option $1: --help lists them"
  (($# == 2)) || refuse_option "$1 needs a value"
  if [[ ${!_name} =~ ^(true|false)$ && ! $2 =~ ^(true|false)$ ]]; then
    refuse_option "$1 takes true or false, not '$2'"
  fi
  printf -v "$_name" %s "$2"
}

_previous=
for _word; do
  if [[ $_previous == --config ]]; then
    [[ -r $_word ]] || refuse_option "cannot read $_word, given as --config"
    # shellcheck source=/dev/null
    . "$_word"
  fi
  _previous=$_word
done

while (($#)); do
  case $1 in
    --help | -h) print_help "${BASH_SOURCE[1]}" "${BASH_LINENO[0]}" && exit 0 ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --config) shift 2 || refuse_option "--config needs a value" ;;
    --*) set_option "${@:1:2}" && shift 2 ;;
    *) break ;;
  esac
done
