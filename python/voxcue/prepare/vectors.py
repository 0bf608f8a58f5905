"""Vectors and labels alone. Each set gets utt2spk and an index into the user's own archives."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from voxcue.audio.recording import Recording
from voxcue.corpus.keyed import Keyed, Strings, as_numpy, numbered, strings
from voxcue.corpus.without_audio import FRAMES, Labels, turns
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.vectors import INDEX
from voxcue.prepare.kaldi_outputs import score_files
from voxcue.prepare.kaldi_setups import BACKGROUNDS, Globs, found
from voxcue.prepare.layout import Corpus, list_files, refuse_shared
from voxcue.prepare.splits import complete
from voxcue.prepare.vector_files import vector_places
from voxcue.prepare.vector_trials import tested_split

log = logging.getLogger(__name__)

CANDIDATES = 250, 1000
"""A tenth of the speakers, within these limits, of whom a fifth are held out: PLDA misses them."""
RECORDINGS_EACH = 10
MOST_NONTARGETS = 40_000
SESSIONS = ("utt2session", "utt2uniq", "segments")
"""The first of these files that is there tells which recordings are too alike for a trial."""
ID, SPEAKERS = "id", "utt2spk"

Rows = Any
"""An Arrow record batch of recordings: their ids, and a column for each file that they get."""


def prepare(
    setup: Path,
    data: Globs,
    dev_trials: Globs,
    eval_trials: Globs,
    scores: Mapping[str, Globs],
    train: Globs = (),
    vectors: Globs = (),
) -> Corpus:
    """conf/vectors.conf explains the options."""
    training = (
        _labelled(setup, train) if train else _labelled(setup, [*BACKGROUNDS, "train", "."])[:1]
    )
    if not training:
        raise VoxcueError(
            f"{setup} has no utt2spk in {train or 'data/train, train or itself'}: "
            "name the directory of the training speakers in [corpus] train"
        )
    places, background = vector_places(setup, vectors), Labels(tuple(training))
    others = [folder for folder in _labelled(setup, data) if folder not in training]
    corpus, speakers, labels = Corpus(), {"train": background.speakers}, {"train": background}
    dev = [path for path in found(setup, dev_trials) if path.is_file()]
    tested = [path for path in found(setup, eval_trials) if path not in dev and path.is_file()]
    for split, paths in {"dev": dev, "eval": tested}.items():
        if paths:
            lists, speakers[split], labels[split] = tested_split(
                split, paths, [*others, *training], places
            )
            corpus.lists |= lists
            if not others:  # one utt2spk for everyone
                rest = _are_others(speakers["train"].values, speakers[split].values)
                speakers["train"] = speakers["train"].only(np.flatnonzero(as_numpy(rest)))
    refuse_shared({split: set(as_numpy(own.values.unique())) for split, own in speakers.items()})

    sets = {split: _described(own, labels[split], places) for split, own in speakers.items()}
    sets["train"] = _with_vectors(sets["train"], places, training)
    for split, own in _held_out(corpus, sets, background).items():
        sets[split], labels[split] = _described(own, background, places), background
        sets["train"] = sets["train"].filter(_are_others(sets["train"][SPEAKERS], own.values))
    files = {
        name: text for each in corpus.lists.items() for name, text in list_files(*each).items()
    }
    for split, rows in sets.items():
        files |= _set_files(split, rows, labels[split])
    for system, patterns in scores.items():
        files |= score_files(system, found(setup, patterns), corpus)
    log.info("recordings: %s", ", ".join(f"{split} {len(rows)}" for split, rows in sets.items()))
    log.info("trials: %s", ", ".join(f"{n} {len(t.trials)}" for n, t in corpus.lists.items()))
    return Corpus(files=files)


def _labelled(setup: Path, patterns: Globs) -> list[Path]:
    return [folder for folder in found(setup, patterns) if (folder / "utt2spk").is_file()]


def _are_others(speakers: Strings, names: Strings) -> Strings:
    return compute.invert(compute.is_in(speakers, names.unique()))


def _described(speakers: Keyed, labels: Labels, places: Keyed) -> Rows:
    keys, names = speakers
    return pa.record_batch(
        {ID: keys, SPEAKERS: names, INDEX: places.of(keys), FRAMES: labels.frames.of(keys)}
    )


def _with_vectors(rows: Rows, places: Keyed, folders: Sequence[Path]) -> Rows:
    if not len(rows):
        raise VoxcueError(
            f"{folders[0] / SPEAKERS} has no speaker who is not in the trials: add some to train on"
        )
    if (lacking := rows[INDEX].null_count) == len(rows):
        raise VoxcueError(
            f"{folders[0] / 'utt2spk'} has no training recording with a vector: its ids are "
            f"{examples(rows[ID][:9].to_pylist())}, and "
            f"the vectors' {examples(places.keys[:9].to_pylist())}. Give both the same ids"
        )
    if lacking:
        log.warning("%d of %d training recordings have no vector", lacking, len(rows))
    return rows.filter(rows[INDEX].is_valid()) if lacking else rows


def _held_out(corpus: Corpus, sets: Mapping[str, Rows], labels: Labels) -> dict[str, Keyed]:
    """For each split that has no list, some training speakers. `corpus` gains their trials."""
    if len(sets) == 3:
        return {}
    names, numbers = numbered(sets["train"][SPEAKERS])
    lots = np.random.default_rng(0).permutation(len(names))
    lots[np.bincount(numbers) < 2] += len(names)
    is_candidate = lots.argsort().argsort() < np.clip(len(names) // 10, *CANDIDATES)
    rows = np.flatnonzero(is_candidate[numbers])
    keys = sets["train"][ID].take(rows[turns(numbers[rows]) < RECORDINGS_EACH])
    files = (name for name in SESSIONS if any((f / name).exists() for f in labels.folders))
    sessions = labels.read(next(files, SESSIONS[0])).of(keys).to_pylist()
    corpus.sets = {split: [Recording(split)] for split in sets}
    corpus.sets["train"] = [
        replace(r, labels={**r.labels, "session": (session or r.id).split()[0]})
        for r, session in zip(labels.recordings(keys), sessions, strict=True)
    ]
    splits = complete(corpus, MOST_NONTARGETS).held_out
    if "dev" in splits:
        log.warning(
            "if the vectors' extractor was trained on these speakers, the ratios will be too "
            "confident: give trials of other speakers in [corpus] dev_trials"
        )
    return {
        split: Keyed(
            *map(strings, zip(*((r.id, r.speaker) for r in corpus.sets[split]), strict=True))
        )
        for split in splits
    }


def _set_files(split: str, rows: Rows, labels: Labels) -> dict[str, bytes]:
    keys, names = rows[ID], rows[SPEAKERS].unique().sort()
    tables = {name: Keyed(keys, rows[name]) for name in (SPEAKERS, INDEX, FRAMES)}
    tables["spk2gender"] = Keyed(names, labels.genders.of(names))
    files = {f"{split}/{name}": text for name, table in tables.items() if (text := table.lines())}
    if f"{split}/{INDEX}" not in files:
        raise VoxcueError(
            f"no recording of the {split} trials has a vector ({examples(keys[:9].to_pylist())}): "
            "name their scp or ark too in [corpus] vectors"
        )
    return files
