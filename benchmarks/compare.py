"""Two files from a cold start with the built-in pack, against a short sherpa-onnx script."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from speaker_races import PEER, SCRIPT, eval_sides, peer_model, require_agreement, write_wave
from timing import Row, Timing, row, time_command

from voxcue import Pack
from voxcue.threads import usable_cores

SECONDS, ROUNDS = (10, 50), 3
PROGRAMS = {
    "compare": ["-m", "voxcue", "compare"],
    "Pack.compare": ["-c", "import sys, voxcue; print(voxcue.Pack.load().compare(*sys.argv[1:]))"],
}
TUNING = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_")
"""What path.sh sets, and a user who installed with pip lacks."""


def race(work: Path) -> list[Row]:
    folder, rows = work / "races/compare", []
    model, npy = peer_model(folder), folder / "theirs.npy"
    sides = [side for side in eval_sides(work) if (side.seconds or 0) > max(SECONDS)]
    python = ["env", *(f"--unset={n}" for n in os.environ if n.startswith(TUNING)), sys.executable]
    for seconds in SECONDS:
        cuts = (replace(side, end=seconds) for side in (sides[0], sides[-1]))
        paths = [write_wave(folder / f"{n}.wav", cut) for n, cut in enumerate(cuts)]
        vectors = Pack.load().embed(paths)  # which also fills the cache, as a first use does
        peer: list[str | Path] = [*python, SCRIPT, model]
        peers: list[list[str | Path]] = [
            [*peer, str(cores), npy, *paths] for cores in {1, usable_cores()}
        ]
        timings = _in_turn([*([*python, *words, *paths] for words in PROGRAMS.values()), *peers])
        require_agreement(f"two files of {seconds} s", vectors, np.load(npy))
        for name, ours in zip(PROGRAMS, timings, strict=False):
            step = f"{name} two files of {seconds} s, cold"
            rows.append(row(step, ours, PEER, min(timings[len(PROGRAMS) :])))
    return rows


def _in_turn(commands: list[list[str | Path]]) -> list[Timing]:
    """Each command's median."""
    rounds = [[time_command(command)[0] for command in commands] for _ in range(ROUNDS)]
    return [sorted(own)[ROUNDS // 2] for own in zip(*rounds, strict=True)]
