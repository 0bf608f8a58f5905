#!/usr/bin/env bash
# The peer for vectors alone: Kaldi's LDA and PLDA, in the order of its VoxCeleb x-vector recipe.
#
# Usage: benchmarks/kaldi_plda.sh SETUP OUT [LDA_DIMENSIONS]
#
# SETUP is what synthetic_vectors.py writes. The scores of its trials go to OUT/scores.
set -euo pipefail
setup=$(realpath -- "$1")
mkdir -p -- "$2"
cd -- "$2"
ln -sfn -- "$setup" setup

train=scp:setup/exp/xvectors_train/xvector.scp test=scp:setup/exp/xvectors_test/xvector.scp
centred() { echo "ark:ivector-subtract-global-mean mean.vec $1 ark:- |"; }
projected() {
  echo "$(centred "$1") transform-vec lda.mat ark:- ark:- | ivector-normalize-length ark:- ark:- |"
}

ivector-mean $train mean.vec
ivector-compute-lda --dim="${3:-200}" --total-covariance-factor=0 "$(centred $train)" \
  ark:setup/data/train/utt2spk lda.mat
ivector-compute-plda ark:setup/data/train/spk2utt "$(projected $train)" plda
ivector-plda-scoring --normalize-length=true plda "$(projected $test)" "$(projected $test)" \
  setup/data/test/trials scores
