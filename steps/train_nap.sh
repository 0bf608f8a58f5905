#!/usr/bin/env bash
# Train each system's NAP, or the eigenchannels or whitening that it has in its place.
#
# Usage: steps/train_nap.sh [options] DATA [AUGMENTED...] VECTORS NAP
#  e.g.: steps/train_nap.sh --rank 10 data/train exp/ivectors/ivector.scp exp/nap
#
# VECTORS is a folder of streams, or any ark or scp, whose name then names the system. NAP/SYSTEM
# gets Kaldi matrices, and for plain vectors a transform.mat for transform-vec.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
backend=             # in place of the conf's: svm, cosine or gmm_ratio
rank=                # directions that NAP removes
scaling=             # none, rank, spread or root
dev=                 # data whose trials must show that training beats plain cosine
sides=               # the recipe's detected genders and channels, in place of DATA's labels
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 3 "$@"
step train-nap ${backend:+--backend "$backend"} ${rank:+--rank "$rank"} \
  ${scaling:+--scaling "$scaling"} --dev="$dev" --sides="$sides" "${sets[@]}" "${dirs[@]}"
