"""Trials with their enrolments resolved to recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.trials import Trials

MODELS_AT_ONCE = 1000


@dataclass(frozen=True)
class Plan:
    groups: Sequence[tuple[str, ...]]
    """The recordings of each model."""
    test_ids: Sequence[str]
    enrol: Array
    """For each trial, an index into `groups`; `test` likewise into `test_ids`."""
    test: Array

    @classmethod
    def of(cls, trials: Trials, groups: Sequence[Sequence[str]]) -> "Plan":
        models = [tuple(sorted(group)) for group in groups]
        return cls(models, list(trials.test_ids), trials.enrol, trials.test)

    @classmethod
    def joined(cls, plans: Sequence["Plan"]) -> "Plan":
        """One after another, with each model once however many lists have it."""
        groups = {g: i for i, g in enumerate(sorted({g for plan in plans for g in plan.groups}))}
        tests = {t: i for i, t in enumerate(sorted({t for plan in plans for t in plan.test_ids}))}
        return cls(
            list(groups),
            list(tests),
            np.concatenate([np.array([groups[g] for g in p.groups])[p.enrol] for p in plans]),
            np.concatenate([np.array([tests[t] for t in p.test_ids])[p.test] for p in plans]),
        )

    def __len__(self) -> int:
        return len(self.enrol)

    @property
    def recording_ids(self) -> list[str]:
        return sorted({key for group in self.groups for key in group} | set(self.test_ids))

    def blocks(self) -> Iterator[tuple[Array, "Plan"]]:
        """Split by model: which trials each block holds, and its own plan."""
        for first in range(0, len(self.groups), MODELS_AT_ONCE):
            last = first + MODELS_AT_ONCE
            trials = np.flatnonzero((first <= self.enrol) & (self.enrol < last))
            used, test = np.unique(self.test[trials], return_inverse=True)
            test_ids = [self.test_ids[index] for index in used]
            yield trials, Plan(self.groups[first:last], test_ids, self.enrol[trials] - first, test)
