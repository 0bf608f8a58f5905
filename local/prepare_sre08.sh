#!/usr/bin/env bash
# Fill data/ from NIST SRE 2008 (LDC2011S05, LDC2011S08) and the background data in train/.
set -euo pipefail

voxcue step prepare-corpus sre08 "${1:?usage: $0 CORPUS}" data
