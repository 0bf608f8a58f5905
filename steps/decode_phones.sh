#!/usr/bin/env bash
# Adapt to each recording by fMLLR, and decode it with a free phone grammar.
#
# Usage: steps/decode_phones.sh [options] DATA... ASR STREAMS
#  e.g.: steps/decode_phones.sh data/train data/dev exp/asr exp/streams
#
# ASR is the output of train_asr.sh. STREAMS/phone_loop gets the best paths, the lattices and their
# expected n-gram counts.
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
step represent phone_loop --train="$train" --asr "${dirs[0]}" --data "${sets[@]}" --into "${dirs[1]}"
