"""Wall time and peak memory, and the row of speed.tsv that every race returns."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

Row = dict[str, Any]

# A child's peak starts at its parent's size, so a small process in between starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
with open(sys.argv[1], "w") as report:
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - start, peak / 1024, file=report)
sys.exit(status)
"""


class Timing(NamedTuple):
    seconds: float
    peak_mb: float


def time_command(command: Sequence[str | Path], cwd: Path | None = None) -> tuple[Timing, str]:
    """Run a program, and give what it prints. The peak is that of its largest process."""
    words = [str(word) for word in command]
    with NamedTemporaryFile("r") as report:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, report.name]
        done = subprocess.run([*launcher, *words], cwd=cwd, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
        return Timing(*map(float, report.read().split())), done.stdout


def time_function[R](function: Callable[[], R]) -> tuple[Timing, R]:
    """Call a function, and give its result. The peak is this process's during the call."""
    Path("/proc/self/clear_refs").write_text("5")  # Linux starts the peak anew
    start = time.perf_counter()
    result = function()
    seconds = time.perf_counter() - start
    (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Timing(seconds, int(peak_kb) / 1024), result


def row(step: str, ours: Timing, peer: str = "", theirs: Timing | None = None) -> Row:
    return {
        "step": step,
        "seconds": ours.seconds,
        "peer": peer,
        "peer_seconds": theirs and theirs.seconds,
        "peak_mb": ours.peak_mb,
    }
