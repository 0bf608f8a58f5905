# shellcheck shell=bash
# Source this, from any folder, to put voxcue, its Python and Kaldi on PATH. utils/setup.sh installs
# them. Grid jobs source it too, so whatever a job needs from the environment belongs here.
#
#   VOXCUE_CACHE    where set-up and downloads go (default: ~/.cache/voxcue)
#   VOXCUE_PYTHON   a Python of your own that has the dependencies, instead of the cache's
#   KALDI_ROOT      a Kaldi of your own; one that is on PATH is used too
#   VOXCUE_SPEAKER_MODEL  your copy of the default speaker model, which is then not downloaded

VOXCUE_ROOT=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
VOXCUE_CACHE=${VOXCUE_CACHE:-${XDG_CACHE_HOME:-~/.cache}/voxcue}
export VOXCUE_ROOT VOXCUE_CACHE
# Jobs start in another folder.
for _name in VOXCUE_CACHE VOXCUE_SPEAKER_MODEL KALDI_ROOT HF_HOME HF_HUB_CACHE; do
  [[ ${!_name:-/} == [/~]* ]] || export "$_name=$PWD/${!_name}"
done

# Move folder $2 to the front of the search path named $1, so that sourcing twice adds nothing.
_put_first() {
  local rest=:${!1:-}:
  rest=${rest//":$2:"/:}
  export "$1=$2${rest%:}"
  export "$1=${!1%:}"
}

if [[ ${KALDI_ROOT:-} ]]; then
  for _folder in "$KALDI_ROOT"/{bin,src/*bin,tools/openfst/bin}; do
    [[ ! -d $_folder ]] || _put_first PATH "$(CDPATH='' cd -- "$_folder" && pwd)"
  done
fi
[[ :$PATH: == *":$VOXCUE_CACHE/kaldi/bin:"* ]] || PATH=$PATH:$VOXCUE_CACHE/kaldi/bin

# The cache holds only dependencies, so checkouts can share it and each run its own source.
# An installed recipe has no python/: it runs in the environment that holds it.
if [[ -d $VOXCUE_ROOT/python ]]; then
  _put_first PYTHONPATH "$VOXCUE_ROOT/python"
  [[ ${VOXCUE_PYTHON:-} ]] || _put_first PATH "$VOXCUE_CACHE/python/bin"
  export PYTHONPYCACHEPREFIX=$VOXCUE_CACHE/bytecode
  unset PYTHONDONTWRITEBYTECODE
fi
[[ ${VOXCUE_PYTHON:-} != */* ]] || _put_first PATH "${VOXCUE_PYTHON%/*}"
_put_first PATH "$VOXCUE_ROOT/utils"
unset -f _put_first
unset _folder _name

export MPLCONFIGDIR=$VOXCUE_CACHE/matplotlib
[[ ${HF_HOME:-} ]] || export HF_HUB_CACHE=${HF_HUB_CACHE:-$VOXCUE_CACHE/models}
# Kaldi's files are sorted by byte, and their text is UTF-8.
export LC_ALL=C PYTHONUTF8=1
# The parallel work is done by jobs, not threads. OpenBLAS, MKL, PyTorch and Arrow all follow this.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1}
# glibc would hand each block's memory back to the kernel, and fault it in again for the next.
export MALLOC_TOP_PAD_=$((64 << 20)) MALLOC_MMAP_THRESHOLD_=$((32 << 20))

# shellcheck source=cmd.sh
. "$VOXCUE_ROOT/cmd.sh"
