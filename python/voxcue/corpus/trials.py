"""Trial lists: `enrol test`, then `target` or `nontarget` in a key, or with 1 or 0 first."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.corpus.columns import Column, distinct, line_of, read_columns, refuse_gaps
from voxcue.corpus.lines import numbered_fields
from voxcue.errors import VoxcueError, examples

TARGET = {"target", "tgt", "1", "true"}
NONTARGET = {"nontarget", "non-target", "imp", "impostor", "imposter", "0", "false"}


@dataclass(frozen=True)
class Trials:
    enrol_ids: Array
    """Each name once, sorted; so are `test_ids`."""
    test_ids: Array
    enrol: Array
    """For each trial, an index into `enrol_ids`; `test` likewise."""
    test: Array
    is_target: Array | None = None

    @classmethod
    def of(cls, enrol: Column, test: Column, is_target: Array | None = None) -> "Trials":
        (enrol_ids, enrol_rows), (test_ids, test_rows) = distinct(enrol), distinct(test)
        return cls(enrol_ids, test_ids, enrol_rows, test_rows, is_target)

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, str, bool]]) -> "Trials":
        enrol, test, is_target = zip(*rows, strict=True)
        return cls.of(pa.chunked_array([enrol]), pa.chunked_array([test]), np.array(is_target))

    def __len__(self) -> int:
        return len(self.enrol)

    def name(self, trial: int) -> str:
        return f"{self.enrol_ids[self.enrol[trial]]} {self.test_ids[self.test[trial]]}"


def read_trials(path: Path) -> Trials:
    """Columns after the third are ignored."""
    first, second, third = read_columns(path)
    refuse_gaps(path, second, "is no trial: give an enrolled id and a test id, space-separated")
    if third.null_count == len(third):
        return Trials.of(first, second)
    refuse_gaps(path, third, "has no label: label every trial or none")
    if _is_label(first[0].as_py()) and not all(map(_is_label, third.unique().to_pylist())):
        return Trials.of(second, third, _targets(path, first))
    return Trials.of(first, second, _targets(path, third))


def read_key(path: Path) -> tuple[Trials, Array]:
    """Trials that errors can be measured on, and which of them are targets."""
    trials = read_trials(path)
    if trials.is_target is None:
        raise VoxcueError(f"{path} has no labels: end each line with target or nontarget")
    if trials.is_target.all() or not trials.is_target.any():
        lacking = "nontarget" if trials.is_target.all() else "target"
        raise VoxcueError(f"{path} has no {lacking} trials: errors are measured on both kinds")
    return trials, trials.is_target


def read_enrolments(path: Path) -> dict[str, list[str]]:
    """Lines of a model and its recordings, as in spk2utt. A model may take several lines."""
    enrolments: dict[str, dict[str, None]] = defaultdict(dict)
    for number, (model, *keys) in numbered_fields(path):
        if not keys:
            raise VoxcueError(f"{path}:{number}: {model} has no recordings: list them after it")
        enrolments[model] |= dict.fromkeys(keys)
    return {model: list(keys) for model, keys in enrolments.items()}


def resolve_enrolments(
    trials: Trials,
    recordings: Sequence[Recording],
    enrolments: Mapping[str, list[str]] | None = None,
    name: object = "the trial list",
) -> list[list[str]]:
    """The recordings behind each of `enrol_ids`: a model's, else one of that id, else a speaker's.

    Refuses any id, on either side, that the data lacks.
    """
    by_speaker = defaultdict(list)
    for recording in recordings:
        by_speaker[recording.speaker].append(recording.id)
    known = {recording.id: [recording.id] for recording in recordings}
    meanings = {**by_speaker, **known, **(enrolments or {})}
    groups = [meanings.get(model, [model]) for model in trials.enrol_ids]
    if unknown := sorted({key for keys in (*groups, trials.test_ids) for key in keys} - set(known)):
        raise VoxcueError(
            f"{name} has {len(unknown)} ids that are not in the data ({examples(unknown)}): "
            f"use its ids ({examples(known)}), or list each model's recordings in an enrol file"
        )
    return groups


def _is_label(word: str) -> bool:
    return word.lower() in TARGET or word.lower() in NONTARGET


def _targets(path: Path, labels: Column) -> Array:
    words, rows = distinct(labels)
    is_label = np.array([_is_label(word) for word in words])
    if not is_label.all():
        place = line_of(path, int(np.argmin(is_label[rows])))
        raise VoxcueError(f"{place} has an unknown label: give target or nontarget")
    return np.array([word.lower() in TARGET for word in words])[rows]
