#!/usr/bin/env bash
# Calibrate and combine the systems on DEV's trials, and give every list likelihood ratios.
#
# Usage: steps/fuse_scores.sh [options] DEV [DATA...] SCORES EXP OUT
#  e.g.: steps/fuse_scores.sh data/dev data/eval exp/normalised exp scores
#
# SCORES is the output of normalise_scores.sh. Writes OUT/LIST/SYSTEM.scores, fused.scores among
# them. EXP/fusion gets the weights, and EXP/analysis the error rates of the lists that have a key.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
sides=               # the recipe's detected genders and channels, in place of DATA's labels
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 4 "$@"
step combine --sides="$sides" --data "${sets[@]}" \
  --scores "${dirs[0]}" --exp "${dirs[1]}" --into "${dirs[2]}"
