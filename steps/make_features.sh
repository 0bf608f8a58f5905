#!/usr/bin/env bash
# Find the speech, and compute Kaldi's MFCCs of it.
#
# Usage: steps/make_features.sh [options] DATA... STREAMS
#  e.g.: steps/make_features.sh data/train data/dev exp/streams
#
# Each DATA gets feats.scp, vad.scp and utt2dur, unless it has its own. STREAMS gets a folder for
# each stream, and in that one for each DATA. The later steps add to it.
set -euo pipefail
# shellcheck source=utils/step.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../utils/step.sh"

used_only=false      # of a large data/train, only the sample that the systems learn from
conf=                # the settings: by default the work folder's, or else conf/folder.conf
cmd=$train_cmd       # the job runner
nj=${nj:?}           # jobs at once

# shellcheck source=utils/parse_options.sh
. "$VOXCUE_ROOT/utils/parse_options.sh"
paths 2 "$@"
step make-features --used-only "$used_only" "${sets[@]}" "${dirs[@]}"
