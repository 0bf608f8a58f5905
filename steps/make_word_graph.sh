#!/usr/bin/env bash
# Compile the graph that Kaldi's decoder searches for words.
#
# Usage: steps/make_word_graph.sh LANG MODEL OUT
#
# LANG holds lm.arpa. OUT gets HCLG.fst and words.txt.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

# shellcheck source=utils/once.sh
. "$VOXCUE_ROOT/utils/once.sh"
# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
(($# == 3)) || refuse_option "give LANG, MODEL and OUT: see --help"
lang=$1 model=$2 dir=$3
fill_once "$dir" "$lang" "$model"
# shellcheck source=steps/gmm_jobs.sh
. "$VOXCUE_ROOT/steps/gmm_jobs.sh"

one_job grammar arpa2fst "--disambig-symbol=#0" --read-symbol-table="$lang/words.txt" \
  "$lang/lm.arpa" "$dir/G.fst"
one_job graph compile-graph --self-loop-scale=0.1 --read-disambig-syms="$lang/disambig.int" \
  "$model/tree" "$model/final.mdl" "$lang/L_disambig.fst" "$dir/G.fst" - \| \
  fstconvert --fst_type=const - "$dir/HCLG.fst" # which loads several times as fast
cp "$lang/words.txt" "$dir"
rm "$dir/G.fst"
