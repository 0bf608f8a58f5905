#!/usr/bin/env bash
# Normalise raw scores by the cohort of each model's gender.
#
# Usage: steps/normalise_scores.sh [options] DATA... BACKENDS RAW OUT
#  e.g.: steps/normalise_scores.sh --norm tz data/dev data/eval exp/systems exp/raw exp/normalised
#
# Writes OUT/SYSTEM/DATA/LIST.scores.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
norm=                # in place of the conf's: z, t, zt, tz, s, as, floored or none
sides=               # the recipe's detected genders and channels, in place of DATA's labels
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 4 "$@"
step normalise-scores ${norm:+--norm "$norm"} --sides="$sides" "${sets[@]}" "${dirs[@]}"
