#!/usr/bin/env bash
# Compensate each system's vectors.
#
# Usage: steps/apply_nap.sh [options] DATA... VECTORS NAP OUT
#  e.g.: steps/apply_nap.sh data/train data/dev exp/streams exp/nap exp/vectors
#
# Writes OUT/SYSTEM/DATA/vectors.scp and its ark.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 4 "$@"
step apply-nap "${sets[@]}" "${dirs[@]}"
