#!/usr/bin/env bash
# Enrol each model, by an SVM or another back end, and score its trials.
#
# Usage: steps/score_trials.sh [options] DATA... VECTORS BACKENDS OUT
#  e.g.: steps/score_trials.sh data/dev data/eval exp/vectors exp/systems exp/raw
#
# A DATA's lists are its `trials` and *.trials, or else trials/DATA-*.trials beside it. An enrolled
# id is a recording, a speaker, or a model in LIST.enroll. Writes OUT/SYSTEM/DATA/LIST.scores.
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
step score-trials --sides="$sides" "${sets[@]}" "${dirs[@]}"
