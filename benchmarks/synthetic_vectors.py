"""A Kaldi setup of synthetic x-vectors, in the shape of VoxCeleb's and its list VoxCeleb1-E.

Usage: synthetic_vectors.py FOLDER [SHARE]
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.kaldi.archives import write_entries

SPEAKERS = {"train": 5950, "test": 1050}
SESSIONS, TAKES = 13, 11
"""Of a speaker, and of a session: 143 recordings a speaker, and a million in all."""
DIMENSIONS, VOICE_RANK = 512, 150
"""Voices span less than the 200 dimensions that Kaldi's LDA keeps, so that it loses nothing."""
TRIALS_OF_EACH_KIND = 2
"""For each test recording."""


def write_setup(folder: Path, share: float = 1.0) -> None:
    random = np.random.default_rng(0)
    for name, count in SPEAKERS.items():
        data, exp = folder / "data" / name, folder.resolve() / "exp" / f"xvectors_{name}"
        data.mkdir(parents=True)
        exp.mkdir(parents=True)
        speakers = [f"{name}{number:05}" for number in range(round(count * share))]
        own = [f"{session:02}-{take:02}" for session in range(SESSIONS) for take in range(TAKES)]
        ids = np.array([[f"{speaker}-{each}" for each in own] for speaker in speakers], object)
        seconds = 4 + random.exponential(4, ids.shape)
        vectors = (vector for rows in _vectors(seconds, random) for vector in rows)
        offsets = write_entries(exp / "xvector.ark", zip(ids.flat, vectors, strict=True))
        _write(exp / "xvector.scp", ids.flat, (f"{exp}/xvector.ark:{n}" for n in offsets.values()))
        _write(data / "utt2spk", ids.flat, np.repeat(speakers, len(own)).tolist())
        _write(data / "spk2utt", speakers, map(" ".join, ids))
        _write(data / "spk2gender", speakers, ("fm"[n % 2] for n in range(len(speakers))))
        _write(data / "utt2num_frames", ids.flat, (100 * seconds).astype(int).ravel().tolist())
    enrol, test, labels = _trials(ids, random)
    _write(data / "trials", enrol, test)
    _write(folder / "key", enrol, test, labels)


def _vectors(seconds: Array, random: np.random.Generator) -> Iterator[Array]:
    """Each speaker's: a gender, a voice, a session, and noise that falls with the duration."""
    space = np.random.default_rng(1)
    axes = np.linalg.qr(space.normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    voices = np.geomspace(1.2, 0.4, VOICE_RANK)[:, None] * axes[:VOICE_RANK]
    mean, scales = space.normal(size=DIMENSIONS), np.geomspace(2, 0.5, DIMENSIONS)
    for speaker, own in enumerate(seconds):
        voice = random.normal(size=VOICE_RANK) @ voices + (-2, 2)[speaker % 2] * axes[0]
        sessions = random.normal(0, 0.6, (SESSIONS, DIMENSIONS)).repeat(TAKES, axis=0)
        noise = random.standard_normal(sessions.shape, np.float32) * np.sqrt(4.5 / own)[:, None]
        yield (mean + scales * (voice + sessions + noise)).astype(np.float32)


def _trials(ids: Array, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Targets are from another session, and nontargets from any other speaker."""
    count, each = ids.shape
    speaker, take, kind, _ = np.indices((count, each, 2, TRIALS_OF_EACH_KIND)).reshape(4, -1)
    other = (speaker + kind * random.integers(1, count, len(kind))) % count
    its_take = (take // TAKES * TAKES + random.integers(TAKES, each, len(kind))) % each
    return ids[speaker, take], ids[other, its_take], np.array(["target", "nontarget"])[kind]


def _write(path: Path, *columns: Iterable[object]) -> None:
    lines = (" ".join(map(str, words)) + "\n" for words in zip(*columns, strict=True))
    path.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write_setup(Path(sys.argv[1]), *map(float, sys.argv[2:]))
