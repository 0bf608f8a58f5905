#!/usr/bin/env bash
# Train the English recogniser, at the sizes that [asr] sets in conf/streams/asr.conf.
#
# Usage: steps/train_asr.sh DATA OUT
#  e.g.: steps/train_asr.sh data/asr_train exp/asr
#
# If DATA has no transcripts, a pretrained recogniser supplies them. The streams asr_features and
# kaldi_words read OUT/final and OUT/graph.
set -euo pipefail

. utils/parse_options.sh
(($# == 2)) || refuse_option "give DATA and OUT: see --help"
source=$1 dir=$2
data=$dir/data lang=$dir/lang

model=$(voxcue step setting stream.asr_features.model)
if [[ $model != "$dir/final" ]]; then
  echo "$0: the conf names an acoustic model, so none is trained"
  exit 0
fi

# train NAME FROM OPTION... makes $dir/NAME, sized by the table [asr.NAME].
train() {
  local name=$1 from=${2:+$dir/$2} sizes
  sizes=$(voxcue step setting "asr.$name."{hours,leaves,gaussians,iterations} | xargs)
  read -r hours leaves gaussians iterations <<<"$sizes"
  steps/train_gmm.sh --from "$from" --hours "$hours" --leaves "$leaves" \
    --gaussians "$gaussians" --iterations "$iterations" "${@:3}" "$data" "$lang" "$dir/$name"
}

voxcue step prepare-asr "$source" "$data" "$lang" # lexicon, language model, features and VTLN

train monophones "" --realign-every 2
train triphones monophones
train lda_mllt triphones --transform lda --deltas 3
train sat lda_mllt --transform sat

steps/adapt_to_genders.sh "$data" "$dir/sat" "$dir/final"
steps/make_word_graph.sh "$lang" "$dir/final" "$dir/graph"
