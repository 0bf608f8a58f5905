#!/usr/bin/env bash
# Set `fused` beside its peers on eval-core, by one measure: Kaldi's LDA and PLDA on the run's own
# speaker vectors, and the scores of Kaldi's i-vector recipe that come with the corpora.
#
# Usage: benchmarks/speaker_peers.sh CORPORA WORK
set -euo pipefail
root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
corpora=$(realpath -- "${1:?usage: $0 CORPORA WORK}")
# shellcheck source=path.sh
. "$root/path.sh"
cd -- "${2:?usage: $0 CORPORA WORK}"

setup=$PWD/races/peers/setup key=data/trials/eval-core.trials
mkdir -p "$setup"/{exp/xvectors_{train,test},data/{train,test}}
cp exp/streams/embedding/train/value.scp "$setup/exp/xvectors_train/xvector.scp"
cp exp/streams/embedding/eval/value.scp "$setup/exp/xvectors_test/xvector.scp"
cp data/train/{utt2spk,spk2utt} "$setup/data/train"
cut -d ' ' -f 1,2 $key >"$setup/data/test/trials"
"$root/benchmarks/kaldi_plda.sh" "$setup" races/peers 150 2>races/peers/log # chosen on dev

voxcue eval --trials $key scores/eval-core/fused.scores races/peers/scores \
  "$corpora/verification/peers/kaldi-ivector.eval-core.scores"
