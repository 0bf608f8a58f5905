#!/usr/bin/env bash
# shellcheck disable=SC2329  # the traps call these functions
# Run a command, or an array of them, on this machine, with a log for each.
#
# Usage: run_local.sh [--gpu 1] [--num-threads N] [--max-jobs-run N] [JOB=1:N] LOG COMMAND...
#  e.g.: run_local.sh JOB=1:4 log/count.JOB.log sort part.JOB \| uniq -c \> counts.JOB
#
# As many jobs run at once as the cores allow, or one if they use the GPU.
# Options meant for a grid, such as --mem, are ignored.
set -uo pipefail
utils=$(dirname -- "${BASH_SOURCE[0]}")
switches=-V # of qsub's options, the one that run.pl knows to have no value
# shellcheck source=utils/job_array.sh
. "$utils/job_array.sh"

end_tree() {
  local pid children
  for pid; do
    mapfile -t children < <(pgrep -P "$pid")
    kill "$pid" 2>/dev/null # it may have ended meanwhile
    end_tree "${children[@]}"
  done
}

# Jobs stay in the caller's process group, so that whatever kills the group leaves none behind.
stop() {
  # shellcheck disable=SC2046  # a word per process
  end_tree $(jobs -pr)
  trap - "$1"
  kill -s "$1" $$
}
trap 'stop INT' INT
trap 'stop TERM' TERM
trap 'stop HUP' HUP

if ((max_jobs == 0 && gpu == 0 && first < last)); then
  cores=$("$utils/cores.sh")
  max_jobs=$((cores / (threads > 0 ? threads : 1)))
fi

pids=()
for ((job = first; job <= last; job++)); do
  ((job - first < max_jobs || job == first)) || wait -n
  select_job "$job"
  make_log_folder
  (
    trap - INT # bash starts background commands deaf to Ctrl-C
    run_job </dev/null >"$job_log" 2>&1
  ) &
  pids[job]=$!
done

failed=()
for job in "${!pids[@]}"; do
  wait "${pids[job]}" || failed+=("$job")
done
finish "${failed[@]}"
