"""Training and testing on splits, and gathering a protocol's decisions from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.loading import duration
from voxcue.classification.detector import Detector
from voxcue.classification.examples import Examples
from voxcue.classification.label_system import LabelSystem
from voxcue.classification.protocols import Split, Task
from voxcue.engine.task_settings import Protocol
from voxcue.models.folds import runs

FUSED = "fused"
OPEN = ""
"""Among a split's scores: those of `FUSED` where the answer may be `other`."""


@dataclass(frozen=True)
class Outcome:
    """A line per decision."""

    members: Sequence[Array]
    """The rows that it stands on: one, unless they were joined."""
    scores: Mapping[str, Array]
    """By system or combination, a column per class; NaN where a system had nothing to go on."""

    @property
    def rows(self) -> Array:
        """A row that gives each decision's class, speaker and other columns."""
        return np.array([rows[0] for rows in self.members])


class Trained(NamedTuple):
    scores: dict[str, Array]
    """As in `Outcome`, for the split's test rows."""
    detector: Detector | None


def combinations(task: Task, systems: Sequence[LabelSystem]) -> dict[str, list[int]]:
    """The places among `systems` of each combination's members. The pack gets `fused`."""
    listed = {**task.combinations, FUSED: task.always + task.systems}
    places = {
        name: [place for place, system in enumerate(systems) if system.name in members]
        for name, members in listed.items()
    }
    return {name: own for name, own in places.items() if own}


def run_split(
    task: Task, systems: Sequence[LabelSystem], data: Examples, split: Split, keep: bool
) -> Trained:
    """One job's work. Nothing of the test rows is seen before every model is fitted."""
    combined = combinations(task, systems)
    detector, heard = Detector.train(task, systems, data, split.train), data.heard.at(split.test)
    raw = detector.scores(heard)
    scores = {system.name: raw[:, place] for place, system in enumerate(systems)}
    for name, places in combined.items():
        scores[name] = replace(detector.of(places), gate=None).fused(raw[:, places], heard)
    packed = detector.of(combined[FUSED])
    if packed.gate:
        scores[OPEN] = packed.fused(raw[:, combined[FUSED]], heard)
    return Trained(scores, packed if keep else None)


def merge_splits(splits: Iterable[Split]) -> dict[bytes, Split]:
    """By training rows, so that protocols which differ only in their tests train once."""
    merged: dict[bytes, Split] = {}
    for split in splits:
        earlier = merged.get(split.key, split)
        merged[split.key] = Split(split.train, np.union1d(earlier.test, split.test))
    return merged


def gather(
    protocol: Protocol, data: Examples, tested: Iterable[tuple[Array, Array, Mapping[str, Array]]]
) -> Outcome:
    """From each split's wanted rows, its scored rows and their scores.

    Rows that are decided together get the mean of their scores, weighted by length.
    """
    members, lines = [], defaultdict(list)
    for wanted, scored, found in tested:
        scores = {name: own for name, own in found.items() if name != OPEN}
        if protocol.open and OPEN in found:
            scores = {FUSED: found[OPEN]}
        for rows in _decided_together(protocol, data, wanted):
            members.append(rows)
            seconds = [duration(data.recordings[row]) for row in rows] if len(rows) > 1 else [1]
            for name, matrix in scores.items():
                lines[name].append(_mean(matrix[np.searchsorted(scored, rows)], np.array(seconds)))
    found = {name: np.array(own) for name, own in lines.items()}
    return Outcome(members, {name: own for name, own in found.items() if not np.isnan(own).all()})


def _decided_together(protocol: Protocol, data: Examples, rows: Array) -> list[Array]:
    if not (protocol.per or protocol.join):
        return list(rows[:, None])
    alike = defaultdict(list)
    for row in rows[np.argsort(data.groups[rows], kind="stable")]:
        alike[data.classes[row], data.recordings[row].labels.get(protocol.per)].append(row)
    if not protocol.join:
        return [np.array(own) for own in alike.values()]
    return [
        np.array(own)[run]
        for own in alike.values()
        for run in runs([duration(data.recordings[row]) for row in own], protocol.join)
    ]


def _mean(scores: Array, weights: Array) -> Array:
    present = ~np.isnan(scores[:, 0]) & (weights > 0)
    if not present.any():
        return scores[0]
    return weights[present] @ scores[present] / weights[present].sum()
