#!/usr/bin/env bash
# Print how many cores may be used: within taskset's mask, a grid's allocation and a container's quota.
set -euo pipefail

cores=$(OMP_NUM_THREADS='' OMP_THREAD_LIMIT='' nproc) # which would answer with either
quota=/sys/fs/cgroup/cpu.max
limits=("${SLURM_CPUS_ON_NODE:-}" "${NSLOTS:-}")
if [[ -r $quota && $(<"$quota") =~ ^([0-9]+)\ ([0-9]+)$ ]]; then
  limits+=($(((BASH_REMATCH[1] - 1) / BASH_REMATCH[2] + 1)))
fi
for limit in "${limits[@]}"; do
  if [[ $limit =~ ^[1-9][0-9]*$ ]] && ((limit < cores)); then cores=$limit; fi
done
echo "$cores"
