"""Audio files to vectors with the built-in pack, against sherpa-onnx on the same network."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import sherpa_script
from speaker_races import PEER, SCRIPT, eval_sides, peer_model, require_agreement, write_wave
from timing import Row, row, time_command, time_function

from voxcue import Pack
from voxcue.kaldi.vectors import read_vectors
from voxcue.threads import usable_cores

CLIPS, CLIP_SECONDS, SIDES, JOINED = 100, 4, 16, 5


def race(work: Path) -> list[Row]:
    folder, cores, pack, rows = work / "races/embed", usable_cores(), Pack.load(), []
    shutil.rmtree(folder, ignore_errors=True)
    model, ark, npy = peer_model(folder), folder / "ours.ark", folder / "theirs.npy"
    for name, paths in _inputs(work, folder):
        pack.embed(paths[0] if len(paths) > 1 else next((folder / "clips").iterdir()))  # loads it
        command = ["voxcue", "embed", "--data", paths[0].parent, "--out", ark]
        ours, _ = time_command([*map(str, command)])
        theirs, _ = time_command([sys.executable, SCRIPT, model, str(cores), npy, *paths])
        vectors = read_vectors(ark)
        require_agreement(name, np.array([vectors[key] for key in sorted(vectors)]), np.load(npy))
        rows.append(row(f"embed {name}", ours, PEER, theirs))
        rows.append(_in_python(name, pack, model, [str(path) for path in paths], cores))
    return rows


def _in_python(name: str, pack: Pack, model: Path, paths: list[str], cores: int) -> Row:
    """With both models loaded."""
    sherpa_script.load(str(model), sherpa_script.threads_for(paths, cores))
    ours, vectors = time_function(lambda: pack.embed(paths, jobs=cores))
    theirs, peers = time_function(lambda: sherpa_script.vectors(paths, cores))
    require_agreement(name, vectors, np.array(peers))
    return row(f"Pack.embed {name}", ours, PEER, theirs)


def _inputs(work: Path, folder: Path) -> Iterator[tuple[str, list[Path]]]:
    sides = eval_sides(work)
    clips = [replace(side, start=5, end=5 + CLIP_SECONDS) for side in sides[:CLIPS]]
    paths = [write_wave(folder / f"clips/{n:03}.wav", clip) for n, clip in enumerate(clips)]
    yield f"{len(paths)} clips of {CLIP_SECONDS} s (WAV)", paths

    (folder / "sides").mkdir()
    chosen = enumerate(sides[:: len(sides) // SIDES][:SIDES])
    paths = [Path(shutil.copy(side.source, folder / f"sides/{n:03}.opus")) for n, side in chosen]
    yield f"{len(paths)} sides of a minute (Opus)", paths

    joined = ([side for side in sides if side.speaker == sides[0].speaker] * JOINED)[:JOINED]
    yield f"one recording of {JOINED} minutes (FLAC)", [write_wave(folder / "long/0.flac", *joined)]
