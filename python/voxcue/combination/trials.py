"""Trials with every system's scores: what calibration and combination learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories

Scores = Mapping[str, Array]
"""By system, a score per trial; NaN where the system has nothing to go on."""


@dataclass(frozen=True)
class ScoredTrials:
    scores: Scores
    is_target: Array
    categories: Categories
    speakers: Array
    """A row per trial: a number for the speaker of each side."""

    def __len__(self) -> int:
        return len(self.is_target)

    @property
    def target_speakers(self) -> int:
        return len(np.unique(self.speakers[self.is_target, 0]))

    def __getitem__(self, trials: Array) -> ScoredTrials:
        scores = {system: own[trials] for system, own in self.scores.items()}
        return ScoredTrials(
            scores, self.is_target[trials], self.categories[trials], self.speakers[trials]
        )


def columns(scores: Scores, systems: Sequence[str], trials: int) -> Array:
    return np.column_stack([scores.get(system, np.full(trials, np.nan)) for system in systems])
