#!/usr/bin/env bash
# Choose each system's impostors, for its SVMs, and its cohort, for score normalisation.
#
# Usage: steps/train_backends.sh [options] DATA VECTORS NAP OUT
#  e.g.: steps/train_backends.sh data/train exp/vectors exp/nap exp/systems
#
# VECTORS is the output of apply_nap.sh, or any ark or scp of compensated vectors.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
(($# == 4)) || refuse_option "give DATA, VECTORS, NAP and OUT: see --help"
step train-backends "$@"
