#!/usr/bin/env bash
# Train a phone recogniser for each language of [recognizers], in conf/streams/recognizers.conf.
#
# Usage: steps/train_recognizers.sh OUT
#  e.g.: steps/train_recognizers.sh exp/recognizers
#
# A few minutes of speech cannot train a recogniser, so the languages pool their data by IPA phone,
# and each then adapts the pooled model. Streams read OUT/<bank>/final.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
(($# == 1)) || refuse_option "give OUT: see --help"
out=$1

# train NAME OPTION... makes the monophone model $dir/NAME.
train() { "${0%/*}/train_gmm.sh" "${@:2}" "$dir/data" "$dir/lang" "$dir/$1"; }

banks=$(voxcue step banks "$out")
for measured in "$out"/*/measured; do # a bank that is no longer listed must not be reported
  [[ " $banks " == *" $(basename "${measured%/*}") "* ]] || voxcue step discard "$measured"
done

for bank in $banks; do
  dir=$out/$bank
  voxcue step pool-languages "$bank" "$dir"
  [[ -d $dir/lang ]] || continue

  sizes=$(voxcue step setting "recognizers.bank.$bank".{flat_start.{hours,iterations},iterations} \
    "recognizers.bank.$bank".{gaussians,dimensions,states,deltas} | xargs)
  read -r hours first_iterations iterations gaussians dimensions per_phone deltas <<<"$sizes"
  states=$((per_phone * $(wc -l <"$dir/lang/phones.int")))

  train flat_start --hours "$hours" --iterations "$first_iterations" --realign-every 1 \
    --deltas $((deltas - 1)) --gaussians $((4 * states))
  train pooled --from "$dir/flat_start" --iterations "$iterations" \
    --transform lda --deltas "$deltas" --dimension "$dimensions" \
    --gaussians $((gaussians * states)) --power 0 --min-count 0 --realign-every 3
  voxcue step adapt-recognizers "$bank" "$dir"
  voxcue step measure-recognizers "$bank" "$dir"
done
