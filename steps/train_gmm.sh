#!/usr/bin/env bash
# Train a GMM-HMM by Viterbi training: monophones or triphones, with LDA+MLLT or SAT if asked.
#
# Usage: steps/train_gmm.sh [options] DATA LANG OUT
#  e.g.: steps/train_gmm.sh --from exp/mono --leaves 800 exp/data exp/lang exp/tri
#
# DATA holds feats.scp (normalised, no deltas), text and utt2spk. OUT gets final.mdl, tree and
# delta_opts; with a transform, final.mat; with SAT, final.alimdl for unadapted frames.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

from=           # the model that gives the first alignments; none is a flat start
transform=none  # none; lda, for LDA+MLLT; or sat, for fMLLR on the frames of --from
leaves=0        # tied triphone states; 0 is monophones
gaussians=1000  # in all
power=0.25      # a state's share of them is its frame count to this power
min_count=20    # frames that a Gaussian needs to be split
iterations=20   # Gaussians are added in the first three quarters
realign_every=5 # iterations
hours=0         # the most speech to use; 0 is all
deltas=2        # their order
dimension=39    # after LDA
# shellcheck source=utils/once.sh
. "$VOXCUE_ROOT/utils/once.sh"
# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
(($# == 3)) || refuse_option "give DATA, LANG and OUT: see --help"
[[ $transform =~ ^(none|lda|sat)$ ]] || refuse_option "--transform is none, lda or sat"
[[ $from || $transform$leaves == none0 ]] || refuse_option "a flat start is for plain monophones"
data=$1 lang=$2 dir=$3
fill_once "$dir" "$data" "$lang" ${from:+"$from"}
model=$dir/final.mdl
# shellcheck source=steps/gmm_jobs.sh
. "$VOXCUE_ROOT/steps/gmm_jobs.sh"

estimate_lda() {
  each_piece lda acc-lda --rand-prune=4 "$from/final.mdl" "$(features "$dir")" \
    "$(speech_posteriors "$from/final.mdl")" "$piece/acc"
  one_job lda est-lda --dim="$dimension" "$dir/final.mat" "${accs[@]}"
}

update_mllt() {
  each_piece mllt gmm-acc-mllt --rand-prune=4 "$model" "$frames" \
    "$(speech_posteriors "$model")" "$piece/acc"
  one_job mllt est-mllt "$dir/mllt.mat" "${accs[@]}" \
    '&&' gmm-transform-means "$dir/mllt.mat" "$model" "$model" \
    '&&' compose-transforms "$dir/mllt.mat" "$dir/final.mat" "$dir/final.mat"
}

# Gaussians are chosen on the frames as adapted so far; the transform applies to unadapted ones.
update_fmllr() {
  each_piece fmllr gmm-post-to-gpost "$1" "$frames" "$(speech_posteriors "$1")" "ark:$piece/acc" \
    '&&' gmm-est-fmllr-gpost --fmllr-num-iters=10 --spk2utt="ark:$piece/spk2utt" "$1" \
    "$(features "$dir")" "ark:$piece/acc" "ark:$piece/fmllr"
  frames=$(with_fmllr "$(features "$dir")")
}

start_monophones() {
  local first=${frames//JOB/1}
  one_job dimension feat-to-dim "$first" - \> "$dir/pieces/dimension"
  one_job start gmm-init-mono --train-feats="$first subset-feats --n=20 ark:- ark:- |" \
    "$lang/topo" "$(<"$dir/pieces/dimension")" "$model" "$dir/tree"
}

start_triphones() {
  local stats=$dir/pieces/tree.acc questions=$dir/pieces/questions
  each_piece tree acc-tree-stats --ci-phones=$silence --var-floor=0.001 "$from/final.mdl" \
    "$frames" "ark:$piece/ali" "$piece/acc"
  one_job tree sum-tree-stats "$stats" "${accs[@]}" \
    '&&' cluster-phones "$stats" "$lang/phones.int" "$questions.int" \
    '&&' compile-questions "$lang/topo" "$questions.int" "$questions" \
    '&&' build-tree --max-leaves="$leaves" "$stats" "$lang/roots.int" "$questions" "$lang/topo" \
    "$dir/tree" '&&' gmm-init-model "$dir/tree" "$stats" "$lang/topo" "$model"
}

choice=(--hours "$hours")
[[ $from ]] || choice+=(--shortest) # equal spacing is least wrong on short utterances
pieces=$(voxcue step split-speech "${choice[@]}" "$data" "$lang" "$dir/pieces")
mapfile -t accs < <(every acc)
mkdir -p "$dir/log"
cp "$lang/phones.txt" "$dir"
echo "--delta-order=$deltas" >"$dir/delta_opts"

if [[ $from ]]; then
  compile_graphs "$from/tree" "$from/final.mdl"
  align "$from/final.mdl" "$(features "$from")"
fi
case $transform in
  lda) estimate_lda ;;
  sat) cp "$from"/{delta_opts,final.mat} "$dir" ;;
esac
frames=$(features "$dir")
[[ $transform != sat ]] || update_fmllr "$from/final.mdl"

if ((leaves)); then start_triphones; else start_monophones; fi
compile_graphs "$dir/tree" "$model"
if [[ $from ]]; then
  each_piece convert convert-ali "$from/final.mdl" "$model" "$dir/tree" "ark:$piece/ali" \
    "ark:$piece/converted" '&&' mv "$piece/converted" "$piece/ali"
else
  each_piece align align-equal-compiled "ark:$piece/graphs" "$frames" "ark:$piece/ali"
fi

growing=$(((3 * iterations + 3) / 4))
for ((pass = 1; pass <= iterations; pass++)); do
  if ((pass > 1 && (pass - 1) % realign_every == 0)); then align "$model" "$frames"; fi
  case $transform$pass in
    lda2 | lda4 | lda7) update_mllt ;;
    sat3 | sat7) update_fmllr "$model" ;;
  esac
  each_piece accumulate gmm-acc-stats-ali "$model" "$frames" "ark:$piece/ali" "$piece/acc"
  one_job "estimate.$pass" gmm-sum-accs - "${accs[@]}" \| \
    gmm-est --mix-up=$((pass <= growing ? gaussians * pass / growing : 0)) --power="$power" \
    --min-count="$min_count" "$model" - "$model"
done

if [[ $transform == sat ]]; then
  each_piece unadapted ali-to-post "ark:$piece/ali" ark:- \| gmm-acc-stats-twofeats "$model" \
    "$frames" "$(features "$dir")" ark:- "$piece/acc"
  one_job unadapted gmm-sum-accs - "${accs[@]}" \| \
    gmm-est --remove-low-count-gaussians=false "$model" - "$dir/final.alimdl"
fi
rm "$dir"/pieces/*/{graphs,acc}
