"""Score normalisation against a cohort.

Z standardises a model's scores by its scores on the cohort's recordings; T standardises a test's
by the cohort's models' scores on it. Letters are in the order applied. S is the mean of Z and T,
and adaptive S uses only the cohort's highest scores.

A side that is unlike the cohort scores low on it, so S-norm would inflate its score against any
stranger of its own kind. `floored` is adaptive S whose statistics fall no lower than is usual.
"""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.engine.settings import Norm

FLOOR = 0.25
"""A quantile of the statistics that the cohort's members have among themselves."""


@dataclass(frozen=True)
class Normalisation:
    """Statistics are [2, rows]: means, then standard deviations."""

    kind: Norm
    top: int = 50

    def of_cohort(self, scores: Array, speakers: Array) -> Array:
        """The first letter's statistics for the cohort itself, from its models by its tests."""
        others = np.where(speakers[:, None] == speakers, np.nan, scores)
        if self.kind == "floored":
            return _mean_and_spread(-np.sort(-others)[:, : self.top])
        return _mean_and_spread(others if self.kind == "zt" else others.T)

    def of_models(self, on_cohort: Array, cohort: Array) -> Array:
        """From scores of models by cohort recordings."""
        scores = _standard(on_cohort, cohort) if self.kind == "tz" else on_cohort
        return self._statistics(scores, cohort)

    def of_tests(self, by_cohort: Array, cohort: Array) -> Array:
        """From scores of tests by cohort models."""
        scores = _standard(by_cohort, cohort) if self.kind == "zt" else by_cohort
        return self._statistics(scores, cohort)

    def apply(self, scores: Array, models: Array, tests: Array) -> Array:
        """Normalise each score by the statistics at its place."""
        by_letter = {"z": models, "t": tests}
        if self.kind in ("s", "as", "floored"):
            return (_standard(scores, by_letter["z"]) + _standard(scores, by_letter["t"])) / 2
        for letter in "" if self.kind == "none" else self.kind:
            scores = _standard(scores, by_letter[letter])
        return scores

    def _statistics(self, scores: Array, cohort: Array) -> Array:
        is_adaptive = self.kind in ("as", "floored")
        found = _mean_and_spread(np.sort(scores)[:, -self.top :] if is_adaptive else scores)
        if self.kind == "floored":
            return np.maximum(found, np.quantile(cohort, FLOOR, axis=1, keepdims=True))
        return found


def _mean_and_spread(scores: Array) -> Array:
    spread = np.nanstd(scores, axis=1)
    return np.stack([np.nanmean(scores, axis=1), np.where(spread > 1e-12, spread, 1)])


def _standard(scores: Array, statistics: Array) -> Array:
    return (scores - statistics[0]) / statistics[1]
