#!/usr/bin/env bash
# The peer of benchmarks/gmm.py: Kaldi's programs on frames.scp, in $nj jobs.
#
# Usage: kaldi_gmm.sh train GAUSSIANS SAMPLE ITERATIONS PASSES    writes final.dubm
#        kaldi_gmm.sh statistics                                  writes sums.txt
set -euo pipefail
nj=${nj:-1}

split --number="r/$nj" --numeric-suffixes=1 --suffix-length="${#nj}" frames.scp part
for job in $(seq -w "$nj"); do mv "part$job" "frames.$((10#$job)).scp"; done

jobs_of() { run_local.sh "JOB=1:$nj" "log/$1.JOB.log" "${@:2}"; }
select_gaussians() { jobs_of select gmm-gselect --n=20 final.dubm scp:frames.JOB.scp ark:top.JOB; }
accumulate() {
  jobs_of accumulate gmm-global-acc-stats --update-flags="$1" --gselect=ark:top.JOB \
    final.dubm scp:frames.JOB.scp sums.JOB.acc
  gmm-global-sum-accs --binary=false sums.txt sums.*.acc
}

if [[ $1 == train ]]; then
  gmm-global-init-from-feats --num-threads="$nj" --num-gauss="$2" --num-gauss-init=$(($2 / 2)) \
    --num-frames="$3" --num-iters="$4" scp:frames.scp final.dubm
  select_gaussians
  for ((pass = 0; pass < $5; pass++)); do
    accumulate mvw
    gmm-global-est --remove-low-count-gaussians=false final.dubm sums.txt final.dubm
  done
else
  select_gaussians
  accumulate mw
fi
