#!/usr/bin/env bash
# The recipe's peer: an i-vector/PLDA system from Kaldi's programs, from audio to scores.
#
# Usage: benchmarks/ivector_plda.sh DATA OUT
#
# It trains on DATA/train, and writes OUT/LIST.scores for each list in DATA/trials. The features and
# the schedule are those of Kaldi's sre08 recipe. Posteriors come from the diagonal UBM, since
# conda-forge's build has no fgmm programs: that only makes the peer quicker.
set -euo pipefail
here=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

gaussians=512
rank=200
lda=150
ubm_frames=500000 # to start the UBM from
ubm_passes=4
extractor_passes=5
nj=$(OMP_NUM_THREADS='' nproc)

# shellcheck source=utils/parse_options.sh
. "$here/../utils/parse_options.sh"
(($# == 2)) || refuse_option "give DATA and OUT: see --help"
data=$(realpath -- "$1")
mkdir -p -- "$2"
cd -- "$2"
ln -sfn -- "$data" data
ln -sfn -- "$here" benchmarks

once() { run_local.sh "log/$1.log" "${@:2}"; }
in_jobs() { run_local.sh "JOB=1:$nj" "log/$1.JOB.log" "${@:2}"; }

for set in train dev eval; do
  in_jobs "mfcc_$set" python benchmarks/write_waves.py "data/$set" JOB "$nj" \| \
    compute-mfcc-feats --sample-frequency=8000 --frame-length=20 --low-freq=20 --high-freq=3700 \
    --num-ceps=20 ark:- ark:mfcc.JOB.ark
  in_jobs "vad_$set" compute-vad --vad-energy-threshold=5.5 --vad-energy-mean-scale=0.5 \
    ark:mfcc.JOB.ark ark:vad.JOB.ark
  in_jobs "frames_$set" add-deltas --delta-window=3 ark:mfcc.JOB.ark ark:- \| \
    apply-cmvn-sliding --norm-vars=false --center=true --cmn-window=300 ark:- ark:- \| \
    select-voiced-frames ark:- ark,s,cs:vad.JOB.ark "ark:frames.$set.JOB.ark"
done

once ubm_start gmm-global-init-from-feats --num-threads="$nj" --num-frames="$ubm_frames" \
  --num-gauss="$gaussians" --num-gauss-init=$((gaussians / 2)) --num-iters=20 \
  "ark:cat frames.train.*.ark |" ubm
fifth="ark:subsample-feats --n=5 ark:frames.train.JOB.ark ark:- |"
in_jobs select gmm-gselect --n=30 ubm "$fifth" ark:selected.JOB.ark
for pass in $(seq "$ubm_passes"); do
  in_jobs "ubm_sum.$pass" \
    gmm-global-acc-stats --gselect=ark,s,cs:selected.JOB.ark ubm "$fifth" sums.JOB
  once "ubm_update.$pass" gmm-global-est ubm "gmm-global-sum-accs - sums.* |" ubm
done

for set in train dev eval; do
  in_jobs "posteriors_$set" gmm-global-get-post --n=20 --min-post=0.025 ubm \
    "ark:frames.$set.JOB.ark" "ark:posteriors.$set.JOB.ark"
done

once extractor_start ivector-extractor-init --ivector-dim="$rank" --use-weights=false \
  "gmm-global-to-fgmm ubm - |" extractor
for pass in $(seq "$extractor_passes"); do
  in_jobs "extractor_sum.$pass" ivector-extractor-acc-stats --compute-auxf=false extractor \
    ark:frames.train.JOB.ark ark,s,cs:posteriors.train.JOB.ark sums.JOB
  once "extractor_update.$pass" ivector-extractor-est --num-threads="$nj" extractor \
    "ivector-extractor-sum-accs sums.* - |" extractor
done

for set in train dev eval; do
  in_jobs "extract_$set" ivector-extract --compute-objf-change=false extractor \
    "ark:frames.$set.JOB.ark" "ark,s,cs:posteriors.$set.JOB.ark" ark:- \| \
    ivector-normalize-length ark:- "ark:vectors.$set.JOB.ark"
done
rm -- {mfcc,vad,frames,selected,posteriors,sums}.*

once lda ivector-compute-lda --dim="$lda" --total-covariance-factor=0.1 \
  "ark:cat vectors.train.*.ark |" ark:data/train/utt2spk lda.mat
once project ivector-transform lda.mat "ark:cat vectors.*.ark |" ark:- \| \
  ivector-normalize-length ark:- ark:projected.ark
once plda ivector-compute-plda ark:data/train/spk2utt ark:projected.ark plda

for trials in data/trials/*.trials; do
  list=$(basename -- "$trials" .trials)
  awk '{ print $1, $2 }' "$trials" >pairs
  if [[ -f data/trials/$list.enroll ]]; then
    cp "data/trials/$list.enroll" models
  else
    awk '{ print $1, $1 }' pairs | sort -u >models
  fi
  once "score_$list" ivector-mean ark:models ark:projected.ark ark:models.ark ark:counts.ark '&&' \
    ivector-plda-scoring --num-utts=ark:counts.ark plda ark:models.ark ark:projected.ark pairs \
    "$list.scores"
done
