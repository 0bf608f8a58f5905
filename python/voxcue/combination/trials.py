"""Trials with every system's scores: what calibration and combination learn from."""

from collections.abc import Mapping
from dataclasses import dataclass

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

    def __getitem__(self, trials: Array) -> "ScoredTrials":
        scores = {system: own[trials] for system, own in self.scores.items()}
        return ScoredTrials(
            scores, self.is_target[trials], self.categories[trials], self.speakers[trials]
        )
