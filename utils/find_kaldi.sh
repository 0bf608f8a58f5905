#!/usr/bin/env bash
# Print the PATH that path.sh makes, once Kaldi is on it: set-up runs first if there is none.
#
# Usage: utils/find_kaldi.sh
set -euo pipefail

# shellcheck source=path.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/../path.sh" >&2

cached=$VOXCUE_CACHE/kaldi # whole only once it has its receipt
if ! found=$(command -v compute-mfcc-feats) || [[ $found == "$cached"/* && ! -f $cached/receipt.txt ]]; then
  bash "$VOXCUE_ROOT/utils/setup.sh" >&2
fi
printf %s "$PATH"
