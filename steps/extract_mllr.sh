#!/usr/bin/env bash
# Estimate each recording's MLLR transforms, from its decoded phones and from its words.
#
# Usage: steps/extract_mllr.sh [options] DATA... ASR STREAMS
#  e.g.: steps/extract_mllr.sh --systems mllr_loop data/train data/dev exp/asr exp/streams
#
# They go to STREAMS/mllr_phones and STREAMS/mllr_words, as one vector a recording.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

systems=             # only these systems or named sets, such as "gmm sv_mfcc"
train=               # the data that models learn from: by default `train` beside DATA
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 3 "$@"
step represent mllr_phones mllr_words --train="$train" --asr "${dirs[0]}" \
  --data "${sets[@]}" --into "${dirs[1]}"
