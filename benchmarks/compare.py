"""Two files from a cold start with the built-in pack, against a short sherpa-onnx script."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from speaker_races import (
    PEER,
    PYTHON,
    SCRIPT,
    eval_sides,
    peer_model,
    require_agreement,
    write_wave,
)
from timing import Row, Timing, row, time_command

from voxcue import Pack
from voxcue.root import cache_folder
from voxcue.threads import usable_cores

ROUNDS = {10: 3, 50: 1}
"""By the files' seconds."""
PROGRAMS = {
    "compare": ["-m", "voxcue", "compare"],
    "Pack.compare": [
        "-c",
        "import sys, voxcue; print(voxcue.Pack.load().compare(*sys.argv[1:], jobs=2))",
    ],
}

Command = list[str | Path]


def race(work: Path) -> list[Row]:
    folder, rows = work / "races/compare", []
    model, npy = peer_model(folder), folder / "theirs.npy"
    sides = [side for side in eval_sides(work) if (side.seconds or 0) > max(ROUNDS)]
    for seconds, rounds in ROUNDS.items():
        name = f"two files of {seconds} s"
        cuts = (replace(side, end=seconds) for side in (sides[0], sides[-1]))
        paths = [write_wave(folder / f"{n}.wav", cut) for n, cut in enumerate(cuts)]
        vectors = Pack.load().embed(paths)  # which also fills the cache, as a first use does
        own: list[Command] = [[*PYTHON, *words, *paths] for words in PROGRAMS.values()]
        peers: list[Command] = [
            [*PYTHON, SCRIPT, model, str(threads), npy, *paths] for threads in {1, usable_cores()}
        ]
        timings = _in_turn(own + peers, rounds)
        require_agreement(name, vectors, np.load(npy))
        theirs = min(timings[len(own) :])
        for program, ours in zip(PROGRAMS, timings, strict=False):
            rows.append(row(f"{program} {name}, cold", ours, PEER, theirs))
        if seconds == min(ROUNDS):
            rows.append(row(f"compare {name}, first use ever", _first_use(own[0]), PEER, theirs))
    return rows


def _in_turn(commands: list[Command], rounds: int) -> list[Timing]:
    """Each command's median."""
    timings = [[time_command(command)[0] for command in commands] for _ in range(rounds)]
    return [sorted(own)[rounds // 2] for own in zip(*timings, strict=True)]


def _first_use(command: Command) -> Timing:
    """With the downloads at hand, but the networks not yet rewritten."""
    with TemporaryDirectory() as cache:
        for part in cache_folder().iterdir():
            if part.name != "optimised":
                Path(cache, part.name).symlink_to(part)
        return time_command(["env", f"VOXCUE_CACHE={cache}", *command])[0]
