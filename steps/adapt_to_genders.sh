#!/usr/bin/env bash
# Complete a SAT model with a female and a male reference model, by MAP adaptation of its means.
#
# Usage: steps/adapt_to_genders.sh [options] DATA SAT OUT
#
# DATA holds utt2spk, and female.scp and male.scp, which are parts of its feats.scp. OUT gets all
# that decoding needs from SAT, and female.mdl and male.mdl where DATA has speech for them.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

relevance=10 # frames that each of the SAT model's means counts for
# shellcheck source=utils/once.sh
. "$VOXCUE_ROOT/utils/once.sh"
# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
(($# == 3)) || refuse_option "give DATA, SAT and OUT: see --help"
data=$1 sat=$2 dir=$3
fill_once "$dir" "$data" "$sat"
# shellcheck source=steps/gmm_jobs.sh
. "$VOXCUE_ROOT/steps/gmm_jobs.sh"

piece=$dir/pieces
mkdir -p "$piece"
cp "$sat"/{final.mdl,final.alimdl,final.mat,delta_opts,tree,phones.txt} "$dir"
for table in ali fmllr utt2spk; do
  cat "$sat"/pieces/*/$table >"$piece/$table"
done

for gender in female male; do
  if [[ ! -s $data/$gender.scp ]]; then
    echo "$0: no training speaker is labelled $gender: the SAT model stands in" >&2
    continue
  fi
  cp "$data/$gender.scp" "$piece/feats.scp"
  one_job $gender gmm-acc-stats-ali "$dir/final.mdl" "$(with_fmllr "$(features "$dir")")" \
    "ark:$piece/ali" - \| \
    gmm-est-map --update-flags=m --mean-tau="$relevance" "$dir/final.mdl" - "$dir/$gender.mdl"
done
rm -r "$piece"
