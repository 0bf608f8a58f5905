"""A system's cohort at work: from each side's scores on it to normalised trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.plan import Plan

GENDERS = ("f", "m")
FEWEST_OF_GENDER = 4
"""Speakers in a gender's own cohort."""


class Part(NamedTuple):
    """The rows of a cohort that serve models of one gender, and their own statistics."""

    span: slice
    inner: Array

    @classmethod
    def of(cls, cohort: Arrays, gender: str, norm: Normalisation) -> Part:
        """The whole cohort serves where the gender is unknown, or has too few speakers."""
        rows, span = np.flatnonzero(cohort["genders"] == gender), slice(None)
        if gender in GENDERS and len(np.unique(cohort["speakers"][rows])) >= FEWEST_OF_GENDER:
            span = slice(rows[0], rows[-1] + 1)
        return cls(span, norm.of_cohort(cohort["scores"][span, span], cohort["speakers"][span]))


@dataclass(frozen=True)
class Normaliser:
    """Blocks of sides are reduced to their statistics, so their scores need never be held."""

    norm: Normalisation
    parts: Mapping[str, tuple[str, Part]]
    """By each gender of model that has a cohort: whose that is, and which part of it."""

    def of_models(self, on_cohort: Arrays, genders: Sequence[str]) -> Array:
        """From the models' scores on each owner's cohort."""
        found = np.tile(np.array([[0], [1]], np.float32), len(genders))
        for gender, (owner, (span, inner)) in self.parts.items():
            if (own := np.array(genders) == gender).any():
                found[:, own] = self.norm.of_models(on_cohort[owner][own, span], inner)
        return found

    def of_tests(self, by_cohort: Arrays) -> dict[str, Array]:
        """By the gender of the model that they meet."""
        return {
            gender: self.norm.of_tests(by_cohort[owner][:, span], inner)
            for gender, (owner, (span, inner)) in self.parts.items()
        }

    def apply(
        self,
        scores: Array,
        plan: Plan,
        genders: Sequence[str],
        models: Sequence[Array],
        tests: Sequence[Arrays],
    ) -> Array:
        """`models` and `tests` are the statistics of the plan's, block by block."""
        scores, of_models = scores.copy(), np.hstack(models)
        for gender in self.parts:
            own = np.flatnonzero((np.array(genders) == gender)[plan.enrol])
            of_tests = np.hstack([block[gender] for block in tests])
            scores[own] = self.norm.apply(
                scores[own], of_models[:, plan.enrol[own]], of_tests[:, plan.test[own]]
            )
        return scores
