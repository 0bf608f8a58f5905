#!/usr/bin/env bash
# Recognise each recording's words, and align them to phones and HMM states.
#
# Usage: steps/align_words.sh [options] DATA... ASR STREAMS
#  e.g.: steps/align_words.sh data/train data/dev exp/asr exp/streams
#
# The words are Kaldi's or Whisper's, as [stream.words] says. They go to STREAMS/words and
# STREAMS/alignment.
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
step represent words alignment --train="$train" --asr "${dirs[0]}" \
  --data "${sets[@]}" --into "${dirs[1]}"
