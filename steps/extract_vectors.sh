#!/usr/bin/env bash
# Train and extract each system's representation: GMM statistics, vectors or counts.
#
# Usage: steps/extract_vectors.sh [options] DATA... STREAMS
#  e.g.: steps/extract_vectors.sh --systems cepstral data/train data/dev exp/streams
#
# Whatever they stand on is made too, if STREAMS lacks it or it is out of date. A DATA whose name
# ends in _augmented serves only the systems with augmented = true.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
train=               # the data that models learn from: by default `train` beside DATA
asr=exp/asr          # the recogniser, for the systems that need one
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 2 "$@"
step represent --train="$train" --asr "$asr" --data "${sets[@]}" --into "${dirs[0]}"
