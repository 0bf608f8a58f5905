#!/usr/bin/env bash
# Time each step beside its peer, on the same input and cores, and write speed.tsv in --work.
#
# Usage: benchmarks/run.sh --corpus DIR --work DIR
#
# The races need trained systems, so the recipe runs first, unless --work holds a finished run.
# Keep the machine otherwise idle.
set -euo pipefail
root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

corpus=                              # the benchmark corpora
work=                                # a work folder of run.sh, new or used
conf=conf/benchmark.conf             # the recipe's settings
systems="cepstral mllr_loop2"        # what the recipe trains first
races="gmm mllr metrics pack recipe vectors words embed compare" # modules of benchmarks/

# shellcheck source=utils/parse_options.sh
. "$root/utils/parse_options.sh"
[[ $corpus && $work && $# -eq 0 ]] || refuse_option "give --corpus DIR and --work DIR: see --help"

"$root/utils/setup.sh" dev neural peers
# shellcheck source=path.sh
. "$root/path.sh"
if [[ ! -d $work/model ]]; then
  "$root/run.sh" --conf "$conf" --corpus "$corpus" --work "$work" --systems "$systems"
fi

mkdir -p -- "$work/races"
ln -sfn -- "$(realpath -- "$corpus")" "$work/races/corpus"
cd -- "$work"
rm -f speed.tsv
nj=$(OMP_NUM_THREADS='' nproc)
export nj

# One process each, so that no race inherits another's memory. A failure does not stop the rest.
status=0
for race in $races; do
  echo "== $race"
  "${VOXCUE_PYTHON:-python}" "$root/benchmarks/speed.py" "$race" || status=1
done
cat speed.tsv
exit $status
