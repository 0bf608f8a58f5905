# shellcheck shell=bash disable=SC2154  # the options are run.sh's
# run.sh's bookkeeping: the work folder, and which stages to run.

fail() {
  echo "$0: $1" >&2
  exit 1
}

absolute() {
  if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi
}

start_run() {
  [[ $nj =~ ^[1-9][0-9]*$ ]] || refuse_option "--nj takes a number from 1, not '$nj'"
  [[ $cuda_nj =~ ^([1-9][0-9]*)?$ ]] || refuse_option "--cuda-nj takes a number from 1, not '$cuda_nj'"
  [[ $stage$stop_stage =~ ^[0-9]+$ ]] || refuse_option "--stage and --stop-stage take numbers"
  ((10#$stage <= 10#$stop_stage)) || refuse_option "--stage $stage is past the last, $stop_stage"
  [[ -e $conf || ! -e $root/$conf ]] || conf=$root/$conf
  [[ -f $conf ]] || fail "there is no conf file $conf"
  [[ ! $corpus || -e $corpus ]] || fail "there is no corpus at $corpus"
  [[ ! $audio || -d $audio ]] || fail "there is no folder $audio"
  conf=$(absolute "$conf") corpus=${corpus:+$(absolute "$corpus")}
  audio=${audio:+$(absolute "$audio")}

  "$root/utils/setup.sh" --conf "$conf"
  # shellcheck source=path.sh
  . "$root/path.sh"
  export nj cuda_cmd cuda_nj train_cmd=${cmd:-$train_cmd}
  local setups=(${corpus:+"$corpus"} "$PWD")
  enter_work_folder
  voxcue step configure --conf "$conf" --systems="$systems" --labels="$labels" \
    --columns="$columns" --audio="$audio"
  find_runners "${setups[@]}"
}

# find_runners FOLDER...: a runner that is not on PATH may be in one of these, or in its utils/.
find_runners() {
  train_cmd=$(voxcue step runner -- "$train_cmd" "$@")
  if [[ $cuda_cmd && $(voxcue step setting device) != cpu ]]; then
    cuda_cmd=$(voxcue step runner -- "$cuda_cmd" "$@")
  fi
}

# Jobs then see only relative paths, in which no runner can mistake anything for JOB or a pipe.
enter_work_folder() {
  local name
  for name in data exp model scores conf local steps utils path.sh settings.json report.html \
    {results,skipped,times}.tsv; do
    if [[ (-e $work/$name || -L $work/$name) && ! -e $work/.voxcue ]]; then
      fail "$work/$name was not made by this recipe and would be overwritten: choose another --work"
    fi
  done
  mkdir -p -- "$work"
  CDPATH='' cd -P -- "$work" || exit
  exec 9>>.voxcue
  python -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX | fcntl.LOCK_NB)' 2>/dev/null ||
    fail "another run is using $PWD: wait for it, or choose another --work"

  voxcue step begin
  for name in conf local steps utils; do ln -sfn "$root/$name" "$name"; done
  # Grid runners source ./path.sh, and pass on no variable but PATH.
  {
    voxcue step exports
    printf '. %q\n' "$root/path.sh"
  } | voxcue step write path.sh
}

# stage NUMBER TITLE: whether to enter a stage. One before --stage is entered too, but may not work.
# A corpus of vectors alone has nothing for stages 1 to 6.
stage() {
  finish_stage
  (($1 <= 10#$stop_stage)) || return 1
  has_audio || (($1 == 0 || $1 >= 7)) || return 1
  if (($1 < 10#$stage)); then
    export VOXCUE_SKIPPED_STAGE=$1
  else
    unset VOXCUE_SKIPPED_STAGE
    printf '\n== Stage %d: %s\n' "$1" "$2"
    current=$1$'\t'$2 began=$SECONDS
  fi
}

finish_stage() {
  [[ ${current:-} ]] || return 0
  {
    printf 'stage\ttitle\tseconds\n'
    [[ ! -f times.tsv ]] || sed "1d; /^${current%%$'\t'*}\t/d" times.tsv
    printf '%s\t%d\n' "$current" $((SECONDS - began))
  } | sort -s -n -k 1,1 | voxcue step write times.tsv
  current=
}

# needed FOLDER [OPTION...]: whether a system that is switched on uses a model from there.
needed() {
  local answer
  answer=$(voxcue step needed "$@") || exit
  [[ $answer == true ]]
}

# Sets `background` and `tested` to the data directories that verification has.
find_sets() {
  local name
  background=() tested=()
  for name in train train_augmented; do [[ ! -d data/$name ]] || background+=("data/$name"); done
  for name in dev eval; do
    compgen -G "data/trials/$name-*.trials" >/dev/null || break
    tested+=("data/$name")
  done
}

has_audio() { [[ ! -e data/train/vectors.scp ]]; }

has_trials() { ((${#tested[@]})); }

# Whether any verification system can run. Sets `on` to the option that names them.
find_verifiers() {
  [[ -v on ]] || on=(--systems "$(voxcue step verifiers)") || exit
  [[ ${on[1]} ]]
}
