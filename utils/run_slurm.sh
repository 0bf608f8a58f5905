#!/usr/bin/env bash
# shellcheck disable=SC2329  # a trap calls stop
# Run a command, or an array of them, on a Slurm cluster, with a log for each, and wait.
#
# Usage: run_slurm.sh [--mem 4G] [--gpu 1] [--num-threads N] [--max-jobs-run N] [OPTION]...
#                     [JOB=1:N] LOG COMMAND...
#  e.g.: run_slurm.sh --partition short --mem 4G JOB=1:40 log/sort.JOB.log sort -o out.JOB in.JOB
#
# Any other option goes to sbatch. Jobs start in this folder, which the nodes must share, and source
# its path.sh if it has one.
set -uo pipefail
# sbatch's options that take no value, and short ones that hold theirs, as in -pshort.
switches='--(contiguous|exclusive|get-user-env|hold|ignore-pbs|no-kill|(no-)?requeue|overcommit'
switches+='|oversubscribe|propagate|quiet|reboot|spread-job|use-min-nodes|verbose)|-[HkOQsv]|-[^-].+'
# shellcheck source=utils/job_array.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/job_array.sh"

command -v sbatch >/dev/null || refuse "sbatch is not on PATH: choose another runner in cmd.sh"

# Kaldi's users write 1.5G, and sbatch takes whole numbers.
if [[ ${mem^^} =~ ^([0-9]+\.[0-9]+[KMGT])B?$ ]]; then
  mem=$(LC_ALL=C numfmt --from=iec --to-unit=1Mi --round=up "${BASH_REMATCH[1]}")M
fi

select_job "$first"
make_log_folder
# Here each job that succeeds leaves a mark, and Slurm its own messages. Its name names the jobs.
spool=$(mktemp -d "$(dirname -- "$job_log")/voxcue.XXXXXXXX") || exit
ours=(--name="${spool##*/}" --user="$UID")
trap 'rm -rf -- "$spool"' EXIT

stop() {
  scancel "${ours[@]}"
  rm -rf -- "$spool"
  trap - "$1"
  kill -s "$1" $$
}
trap 'stop INT' INT
trap 'stop TERM' TERM
trap 'stop HUP' HUP

largest_array() {
  scontrol show config | grep -ioE '(MaxArraySize *= *|max_array_tasks=)[0-9]+' |
    grep -oE '[1-9][0-9]*' | sort -n | sed -n 1p
}

# The batch script for an array whose task 0 is job $1.
batch_script() {
  echo '#!/usr/bin/env bash'
  echo '[[ ! -f path.sh ]] || . ./path.sh'
  # shellcheck disable=SC2090  # declare quotes them again
  declare -p counter log command_line spool
  declare -f select_job run_job
  cat <<END
job=\$(($1 + SLURM_ARRAY_TASK_ID))
select_job "\$job"
run_job >"\$job_log" 2>&1 && : >"\$spool/\$job.done"
END
}

# Submit jobs $1 to $2 as one array, and print its id.
submit() {
  local job array=0-$(($2 - $1)) requests=(--cpus-per-task="$threads")
  ((max_jobs == 0)) || array+=%$max_jobs
  ((gpu == 0)) || requests+=(--gres="gpu:$gpu")
  [[ ! $mem ]] || requests+=(--mem="$mem")
  for ((job = $1; job <= $2; job++)); do
    select_job "$job"
    make_log_folder && rm -f -- "$job_log" || return
  done
  batch_script "$1" | sbatch --parsable --job-name="${spool##*/}" --array="$array" \
    --output="$spool/%A_%a.out" "${requests[@]}" "${other_options[@]}" | cut -d';' -f1
}

# Drop from `waiting` the jobs that have left their mark.
check_marks() {
  local job
  for job in "${!waiting[@]}"; do
    [[ ! -e $spool/$job.done ]] || unset "waiting[job]"
  done
}

# Move from `waiting` to `failed` the jobs that Slurm has ended or forgotten, and log why.
check_queue() {
  local listing task state job
  local -A states=()
  # A busy controller may not answer: it is asked again later.
  listing=$(squeue "${ours[@]}" --all --states=all --array --noheader --format='%i %T') || return
  while read -r task state; do
    [[ ! $task ]] || states[$task]=$state
  done <<<"$listing"
  check_marks
  for job in "${!waiting[@]}"; do
    task=${waiting[job]}
    state=${states[$task]:-UNKNOWN}
    # COMPLETED is not among these: on a network disk, its mark may be still to come.
    case $state in
      BOOT_FAIL | CANCELLED | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT | UNKNOWN)
        select_job "$job"
        {
          [[ ! -f $spool/$task.out ]] || cat -- "$spool/$task.out"
          echo "# Slurm job $task ended in state $state${mem:+, having asked for --mem $mem}"
        } >>"$job_log"
        failed+=("$job")
        unset "waiting[job]"
        ;;
    esac
  done
}

# Marks are cheap to look for. The controller, which everyone shares, is asked ever more seldom.
wait_for_jobs() {
  local pause=1 next_query=$((SECONDS + 1))
  while ((${#waiting[@]})); do
    if ((pause < 16)); then sleep 0.1; else sleep 1; fi
    check_marks
    if ((SECONDS >= next_query)); then
      check_queue
      pause=$((pause < 16 ? pause + 1 : 30)) next_query=$((SECONDS + pause))
    fi
  done
}

size=1
((first == last)) || size=$(largest_array) || refuse "Slurm does not answer, or allows no arrays"

failed=() waiting=()
for ((start = first; start <= last; start += size)); do
  end=$((start + size - 1 < last ? start + size - 1 : last))
  id=$(submit "$start" "$end") || refuse "sbatch did not take the jobs for $log"
  for ((job = start; job <= end; job++)); do
    waiting[job]=${id}_$((job - start))
  done
  wait_for_jobs
done
finish "${failed[@]}"
