#!/usr/bin/env bash
# Train the English recogniser, at the sizes that [asr] sets in conf/streams/asr.conf.
#
# Usage: steps/train_asr.sh [options] DATA OUT
#  e.g.: steps/train_asr.sh data/asr_train exp/asr
#
# If DATA has no transcripts, a pretrained recogniser supplies them. The streams asr_features and
# kaldi_words read OUT/final and OUT/graph.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

conf=                # the settings: by default the work folder's, or else conf/folder.conf
streams=             # where its features go: by default `streams` beside OUT
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
(($# == 2)) || refuse_option "give DATA and OUT: see --help"
source=$1 dir=$2
data=$dir/data lang=$dir/lang
train_cmd=$(voxcue step runner --conf="$conf" -- "$cmd")
export nj train_cmd

model=$(voxcue step setting --conf="$conf" stream.asr_features.model)
if [[ $model != exp/asr/final ]]; then
  echo "$0: the conf names an acoustic model, so none is trained"
  exit 0
fi

# train NAME FROM OPTION... makes $dir/NAME, sized by the table [asr.NAME].
train() {
  local name=$1 from=${2:+$dir/$2} sizes
  sizes=$(voxcue step setting --conf="$conf" "asr.$name."{hours,leaves,gaussians,iterations})
  read -r hours leaves gaussians iterations <<<"${sizes//$'\n'/ }"
  "${0%/*}/train_gmm.sh" --from "$from" --hours "$hours" --leaves "$leaves" \
    --gaussians "$gaussians" --iterations "$iterations" "${@:3}" "$data" "$lang" "$dir/$name"
}

# The lexicon, the language model, features and VTLN.
step prepare-asr --streams "${streams:-$(dirname -- "$dir")/streams}" "$source" "$data" "$lang"

train monophones "" --realign-every 2
train triphones monophones
train lda_mllt triphones --transform lda --deltas 3
train sat lda_mllt --transform sat

"${0%/*}/adapt_to_genders.sh" "$data" "$dir/sat" "$dir/final"
"${0%/*}/make_word_graph.sh" "$lang" "$dir/final" "$dir/graph"
