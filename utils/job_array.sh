# shellcheck shell=bash disable=SC2034,SC2154  # the runners set `switches`, and read the rest
# What the job runners share. Sourcing this reads the arguments of Kaldi's run.pl:
#
#   [--mem 4G] [--gpu 1] [--num-threads N] [--max-jobs-run N] [JOB=1:N] LOG COMMAND...
#
# Another option takes the next word as its value, unless it matches the pattern in `switches`.

runner=${0##*/}
mem='' gpu=0 threads=1 max_jobs=0
counter='' first=1 last=1
other_options=()

refuse() {
  echo "$runner: $1" >&2
  exit 2
}

while (($#)); do
  if [[ $1 == --help ]]; then
    sed -n '/^# shellcheck /d; 2,/^[^#]/s/^# \?//p' "$0"
    exit 0
  elif [[ $1 =~ ^([A-Za-z_][A-Za-z0-9_]*)=([0-9]+)(:([0-9]+))?$ ]]; then
    counter=${BASH_REMATCH[1]}
    first=$((10#${BASH_REMATCH[2]})) last=$((10#${BASH_REMATCH[4]:-$first}))
    ((1 <= first && first <= last)) || refuse "$1 is not a range of jobs: count up from 1"
    shift
  elif [[ $1 =~ ^(--(mem|gpu|num-threads|max-jobs-run))=(.*) ]]; then
    set -- "${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}" "${@:2}"
  elif [[ $1 =~ ^(--.*=.*|$switches)$ || ($1 == -* && ${2:-} =~ ^(--|JOB=[0-9])) ]]; then
    [[ ! $1 =~ ^--(mem|gpu|num-threads|max-jobs-run)$ ]] || refuse "$1 needs a value"
    other_options+=("$1")
    shift
  elif [[ $1 == -pe && $# -gt 2 ]]; then # qsub's threads, as in -pe smp 4
    set -- --num-threads "${@:3}"
  elif [[ $1 == -* && $# -gt 1 ]]; then
    [[ ! $1 =~ ^--(gpu|num-threads|max-jobs-run)$ || $2 =~ ^(0|[1-9][0-9]*)$ ]] ||
      refuse "$1 takes a whole number, not '$2'"
    case $1 in
      --mem) mem=$2 ;;
      --gpu) gpu=$2 ;;
      --num-threads) threads=$2 ;;
      --max-jobs-run) ((max_jobs > 0 && max_jobs < $2)) || max_jobs=$2 ;;
      --*) other_options+=("$1=$2") ;; # the only form for a value that sbatch may do without
      *) other_options+=("$1" "$2") ;;
    esac
    shift 2
  else
    break
  fi
done

(($# >= 2)) || refuse "give a log file and a command: see --help"
log=$1
shift
((first == last)) || [[ $log == *"$counter"* ]] ||
  refuse "every job would write to $log: put $counter in its name"
for ((job = first; job <= last; job++)); do
  earlier=${log//"$counter"/$job}
  [[ ! -f $earlier || ! -s $earlier || $earlier == /dev/std* ]] ||
    grep -qE '^(# (Started|Slurm job)|Running on) ' -- "$earlier" ||
    refuse "$earlier is no job's log, and would be overwritten: choose another"
done

# As with run.pl, the words make one line of bash, and only those with spaces are quoted:
# so a word that is `|` or `>` pipes or redirects.
command_line=
for word; do
  if [[ $word && $word != *[[:space:]]* ]]; then
    command_line+="$word "
  elif [[ $word == *\"* ]]; then
    command_line+="'$word' "
  else
    command_line+="\"$word\" "
  fi
done

# Set job_log and job_command to those of job $1.
select_job() {
  job_log=${log//"$counter"/$1}
  job_command=${command_line//"$counter"/$1}
}

make_log_folder() {
  [[ $job_log != */* || -d ${job_log%/*} ]] || mkdir -p -- "${job_log%/*}"
}

# Run the selected job, and give its status.
run_job() {
  local status=0 start=$SECONDS
  printf '# %s\n# Started on %s at %(%F %T)T\n' "$job_command" "$HOSTNAME" -1 || return
  bash -c "$job_command" || status=$?
  echo "# Ended (code $status) after $((SECONDS - start)) s" || return
  return "$status"
}

# Exit, showing the first failure. The arguments are the numbers of the jobs that failed, if any.
finish() {
  (($#)) || exit 0
  select_job "$1"
  echo "$runner: $# of $((last - first + 1)) jobs failed. The log $job_log ends:" >&2
  tail -n 12 -- "$job_log" | sed 's/^/    /' >&2
  # A full disk leaves no room for the job to say so.
  if [[ $(df -Pk . | awk 'NR == 2 { print $4 < 1024 }') == 1 ]]; then
    echo "$runner: no space left on the disk of $PWD: free some, and run the same command" >&2
  fi
  exit 1
}
