"""A job runner: run_local.sh, then a line in $VOXCUE_PEAKS with the time, peak MB and step."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

status = subprocess.call(["run_local.sh", *sys.argv[1:]])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
log = next(word for word in sys.argv if word.endswith(".log"))
with Path(os.environ["VOXCUE_PEAKS"]).open("a") as peaks:
    print(time.time(), peak, Path(log).name.partition(".")[0], file=peaks)
sys.exit(status)
