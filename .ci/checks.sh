#!/usr/bin/env bash
# Every check, all at once, since none keeps two cores busy. .ci/run sets up for it.
# shellcheck disable=SC2329  # the checks are called by their names
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

style() {
  ruff check --no-cache
  ruff format --no-cache --check
  mypy --cache-dir "$VOXCUE_CACHE/mypy"
  lint-imports --no-cache
  git ls-files -z '*.sh' .ci/run utils/voxcue | xargs -0 shellcheck --external-sources
}

wheels() {
  .ci/check_wheel.sh
  .ci/check_binaries.sh
}

# The same scores after kills, a full disk, and through Slurm with another number of jobs.
faults() {
  .ci/with_slurm.sh python tests/faults/disturb.py "$scratch/faults" \
    --kills 4 --full-disk 50 --cmd run_slurm.sh -- --conf tests/faults/short.conf
}

declare -A started
for check in style wheels faults; do
  "$check" &>"$scratch/$check.log" &
  started[$check]=$!
done

status=0
.ci/with_slurm.sh tests/run.sh || status=1
for check in "${!started[@]}"; do
  verdict=passed
  wait "${started[$check]}" || verdict=FAILED status=1
  printf '\n== %s: %s (by %d s)\n' "$check" "$verdict" "$SECONDS"
  cat "$scratch/$check.log"
done
exit $status
