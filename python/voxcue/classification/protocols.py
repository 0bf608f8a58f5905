"""What a `[task.NAME]` table says: the label, its rows, and which train and which are tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.classification.examples import Examples
from voxcue.engine.derived import VARIED
from voxcue.engine.task_settings import Selection, TaskSettings
from voxcue.errors import VoxcueError, examples
from voxcue.models.folds import assign_folds


class Split(NamedTuple):
    train: Array
    test: Array

    @property
    def key(self) -> bytes:
        """The same for splits that train on the same rows."""
        return self.train.tobytes()


@dataclass(frozen=True, kw_only=True)
class Task(TaskSettings):
    name: str

    @property
    def all_sets(self) -> list[str]:
        """Those that train, then those that protocols add."""
        sides = [side or {} for p in self.protocol.values() for side in (p.train, p.test)]
        named = [name for side in sides for name in _listed(side.get("set", ()))]
        return list(dict.fromkeys([*self.sets, *self.also, *named]))

    def class_of(self, recording: Recording, name: str) -> str:
        """Of a recording of set `name`; empty if it has none."""
        source = name.removesuffix(VARIED)
        assumed = next((label for label, sets in self.assume.items() if source in sets), "")
        label = _columns(recording).get(self.label, assumed)
        return label and self.rename.get(label.lower(), self.rename.get("*", label))

    def labelled(self, recordings: Sequence[Recording], name: str) -> Iterator[Recording]:
        """The rows of set `name` that have a class, with the columns that protocols may ask for."""
        for r in recordings:
            if label := self.class_of(r, name):
                yield replace(r, labels={**_columns(r), "set": name, self.label: label})

    def training_rows(self, data: Examples, selection: Selection) -> Array:
        return select(data.recordings, {"set": self.sets + self.also, **selection})

    def splits(self, name: str, data: Examples) -> list[Split]:
        """Those of a protocol that have rows to test and every class to learn from."""
        protocol = self.protocol[name]
        inside = select(data.recordings, protocol.within)
        train = np.intersect1d(inside, self.training_rows(data, protocol.train or {}))
        test = np.intersect1d(inside, select(data.recordings, {"set": self.sets, **protocol.test}))
        if not protocol.open:
            test = test[data.is_known[test]]
        if "set" not in protocol.test:
            test = test[[not is_copy(data.recordings[row]) for row in test]]
        conditions = np.array([r.labels.get(protocol.each, "") for r in data.recordings])
        splits = []
        for condition in np.unique(conditions[train]):
            split = Split(*(rows[conditions[rows] == condition] for rows in (train, test)))
            splits += self._in_folds(split, data) if protocol.train is None else [split]
        for split in splits:
            self._refuse_overlap(name, split, data)
        return [split for split in splits if len(split.test) and data.have_every_class(split.train)]

    def _in_folds(self, split: Split, data: Examples) -> list[Split]:
        rows = split.train
        folds = assign_folds(data.classes[rows], data.groups[rows], self.folds)
        return [
            Split(rows[folds != fold], np.intersect1d(rows[folds == fold], split.test))
            for fold in np.unique(folds)
        ]

    def _refuse_overlap(self, name: str, split: Split, data: Examples) -> None:
        shared = split.test[np.isin(data.groups[split.test], data.groups[split.train])]
        if len(shared):
            names = sorted({data.recordings[row].labels.get(self.group, "") for row in shared})
            raise VoxcueError(
                f"task {self.name}, protocol {name}: {self.group} {examples(names)} would be both "
                f"trained on and tested; keep each {self.group} on one side"
            )


def select(recordings: Sequence[Recording], selection: Selection) -> Array:
    wanted = {column: _listed(values) for column, values in selection.items()}
    return np.flatnonzero([all(r.labels.get(c) in wanted[c] for c in wanted) for r in recordings])


def is_copy(recording: Recording) -> bool:
    return recording.original != recording.id


def group_numbers(recordings: Sequence[Recording], column: str) -> Array:
    """Rows share a number if they share a value of `column`, or their speakers were joined."""
    from scipy.cluster.hierarchy import DisjointSet

    names = [r.labels.get(column, r.id) for r in recordings]
    groups = DisjointSet(names)
    for name, recording in zip(names, recordings, strict=True):
        for member in recording.labels.get("joined_speakers", "").split():
            groups.add(member)
            groups.merge(name, member)
    return np.unique([groups[name] for name in names], return_inverse=True)[1]


def _columns(recording: Recording) -> dict[str, str]:
    cut = "no" if recording.end is None else "yes"
    own = {"speaker": recording.speaker, "original": recording.original, "cut": cut}
    return {**own, **recording.labels}


def _listed(values: object) -> list[str]:
    return [str(value) for value in (values if isinstance(values, list | tuple) else [values])]
