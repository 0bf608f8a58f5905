"""Audio files to vectors with the built-in pack, against sherpa-onnx on the same network."""

import shutil
from pathlib import Path

import numpy as np
import sherpa_script
from speaker_races import (
    PEER,
    PYTHON,
    SCRIPT,
    eval_sides,
    peer_model,
    require_agreement,
    write_wave,
)
from timing import Row, row, time_command, time_function

from voxcue import Pack, read_data
from voxcue.kaldi.vectors import read_vectors
from voxcue.threads import usable_cores

CLIPS, SIDES, JOINED = 100, 12, 4


def race(work: Path) -> list[Row]:
    folder, pack, rows = work / "races/embed", Pack.load(), []
    shutil.rmtree(folder, ignore_errors=True)
    model, inputs = peer_model(folder), _inputs(work, folder)
    pack.embed(folder / "clips/000.wav")  # which loads its models, and fills the cache
    for name, paths in inputs.items():
        rows += [_as_commands(name, model, paths), _in_python(name, pack, model, paths)]
    return rows


def _as_commands(name: str, model: Path, paths: list[Path]) -> Row:
    ark, npy, data = model.with_name("ours.ark"), model.with_name("theirs.npy"), paths[0].parent
    ours, _ = time_command([*PYTHON, "-m", "voxcue", "embed", "--data", data, "--out", ark])
    theirs, _ = time_command([*PYTHON, SCRIPT, model, str(usable_cores()), npy, *paths])
    vectors, peers = read_vectors(ark), np.load(npy)
    none = np.full(peers.shape[1], np.nan)
    require_agreement(name, np.array([vectors.get(path.stem, none) for path in paths]), peers)
    return row(f"embed {name}", ours, PEER, theirs)


def _in_python(name: str, pack: Pack, model: Path, paths: list[Path]) -> Row:
    """With both models loaded."""
    files, cores = [str(path) for path in paths], usable_cores()
    sherpa_script.load(str(model), sherpa_script.threads_for(files, cores))
    ours, vectors = time_function(lambda: pack.embed(files, jobs=cores))
    theirs, peers = time_function(lambda: sherpa_script.vectors(files, cores))
    require_agreement(name, vectors, np.array(peers))
    return row(f"Pack.embed {name}", ours, PEER, theirs)


def _inputs(work: Path, folder: Path) -> dict[str, list[Path]]:
    clips = read_data(work / "races/corpus/field/home/recordings.tsv")[::3][:CLIPS]
    sides = eval_sides(work)
    spread = sides[:: len(sides) // SIDES][:SIDES]
    joined = ([side for side in sides if side.speaker == sides[0].speaker] * JOINED)[:JOINED]
    (folder / "sides").mkdir()
    return {
        f"{len(clips)} clips of 5 s (WAV)": [
            write_wave(folder / f"clips/{n:03}.wav", clip) for n, clip in enumerate(clips)
        ],
        f"{len(spread)} sides of a minute (Opus)": [
            Path(shutil.copy(side.source, folder / "sides")) for side in spread
        ],
        f"one recording of {JOINED} minutes (FLAC)": [write_wave(folder / "long/0.flac", *joined)],
    }
