"""The vectors and scores that a Kaldi setup has made."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from voxcue.corpus.data_dirs import read_scp
from voxcue.corpus.scores import read_scores
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.programs import kaldi_scratch
from voxcue.prepare.layout import Corpus

log = logging.getLogger(__name__)

LOG_HEAD = 1 << 13
"""Bytes that hold the command, with which Kaldi's runners begin a log."""


class MixedVectors(VoxcueError):
    """Vectors of two extractors, which lie in unrelated spaces even if they are of one size."""


def vector_archive(indexes: Sequence[Path], corpus: Corpus, setup: Path) -> bytes:
    wanted = {recording.id for recordings in corpus.sets.values() for recording in recordings}
    places: dict[str, str] = {}
    for index in indexes:
        for key, place in read_scp(index).items():
            if key in wanted and places.setdefault(key, place) != place:
                raise VoxcueError(
                    f"{key} has vectors at {places[key]} and {place}: "
                    "name one extractor's in [corpus] vectors"
                )
    refuse_mixture({os.path.dirname(place) for place in places.values()}, setup)  # noqa: PTH120
    if len(places) < len(wanted):
        log.warning("%d of %d recordings have no vector", len(wanted) - len(places), len(wanted))
    with kaldi_scratch() as kaldi:
        kaldi.write("in.txt", dict(sorted(places.items())))
        kaldi.run("copy-vector", "scp:in.txt", "ark:out.ark")
        return (kaldi.folder / "out.ark").read_bytes()


def score_files(system: str, paths: Sequence[Path], corpus: Corpus) -> dict[str, bytes]:
    """For each list, the first file that scores all of its trials."""
    files = {}
    for name, listed in corpus.lists.items():
        faults = []
        for path in paths:
            try:
                read_scores(path, listed.trials)
            except (VoxcueError, IsADirectoryError) as fault:
                faults.append(fault)
            else:
                files[f"scores/{name}/{system}.scores"] = path.read_bytes()
                break
        else:
            log.warning("%s has no scores for %s: %s", system, name, examples(faults) or "no file")
    return files


def refuse_mixture(names: Iterable[str], setup: Path) -> None:
    """By the archives' folders: egs/sre10 also has indexes by gender, but of one extractor."""
    folders = sorted(map(Path, names))
    models = {folder: _extractor(folder, setup) for folder in folders}
    if not all(models.values()):
        genders = {folder: _gender(folder) for folder in folders}
        models = genders if {"male", "female"} <= {*genders.values()} else models
    if len(made := {model: folder for folder, model in models.items() if model}) > 1:
        raise MixedVectors(
            f"{' and '.join(os.path.relpath(folder, setup) for folder in made.values())} hold "
            "vectors of different extractors, which cannot be compared: name one extractor's in "
            "[corpus] vectors, and the recordings that it is for in train and eval_trials"
        )


def _extractor(folder: Path, setup: Path) -> str:
    """The model that the log of Kaldi's extract_ivectors.sh or extract_xvectors.sh names."""
    for path in sorted(folder.glob("log/extract*.log"))[:1]:
        with path.open("rb") as file:
            if found := re.search(rb"[^\s'\"=]*final\.(ie|raw)\b", file.read(LOG_HEAD)):
                return os.path.realpath(setup / os.fsdecode(found[0]))
    return ""


def _gender(folder: Path) -> str:
    words = re.findall("[a-z]+", folder.name.lower())
    return next((word for word in words if word in ("male", "female")), "")
