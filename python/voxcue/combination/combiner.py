"""From several systems' log-likelihood ratios to one, whichever of them a trial has."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories
from voxcue.combination.logistic import Penalties
from voxcue.combination.regression import CombinerOptions, Regression
from voxcue.combination.trials import ScoredTrials, Scores, columns


@dataclass(frozen=True)
class Combiner:
    """A regression on all systems, and one for each choice of families that are absent."""

    options: CombinerOptions
    regressions: Sequence[Regression]

    @classmethod
    def train(cls, options: CombinerOptions, dev: ScoredTrials) -> Combiner:
        own = [[s for s in family if s in options.systems] for family in options.families]
        families = [family for family in own if 0 < len(family) < len(options.systems)]
        regressions = []
        for count in range(len(families) + 1):
            for absent in combinations(families, count):
                if kept := [s for s in options.systems if not any(s in f for f in absent)]:
                    # Each learns only from trials that it could be given.
                    usable = dev[_suits(kept, families, dev.scores, len(dev))]
                    regression = Regression.train(replace(options, systems=kept), usable)
                    regressions.append(regression.corrected(options.fallback if absent else 1))
        return cls(replace(options, families=families), regressions)

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Combiner:
        fields = dict(plain)
        regressions = [Regression(**each) for each in fields.pop("combiners")]
        fields["penalties"] = Penalties(**fields["penalties"])
        return cls(CombinerOptions(**fields), regressions)

    def to_plain(self) -> dict[str, object]:
        return {**asdict(self.options), "combiners": [asdict(each) for each in self.regressions]}

    @property
    def systems(self) -> Sequence[str]:
        return self.options.systems

    @property
    def side_information(self) -> set[str]:
        """The kinds that it has weights for."""
        names = (name for each in self.regressions for name in (*each.categories, *each.measures))
        return {name.partition("=")[0] for name in names}

    def _choices(self, scores: Scores, trials: int) -> Array:
        """For each trial, the fullest regression that suits it; -1 where no system has a score."""
        chosen = np.full(trials, -1)
        for index, regression in reversed(list(enumerate(self.regressions))):
            has_any = np.zeros(trials, bool)
            for system in scores.keys() & regression.systems:
                has_any |= ~np.isnan(scores[system])
            chosen[has_any & _suits(regression.systems, self.options.families, scores, trials)] = (
                index
            )
        return chosen

    def apply(self, scores: Scores, categories: Categories, trust: Array | float = 1.0) -> Array:
        """`trust` is the share of the offset that counts."""
        chosen = self._choices(scores, len(categories.cell))
        trust = np.broadcast_to(trust, len(chosen))
        ratios = np.full(len(chosen), np.nan)
        for index in np.unique(chosen[chosen >= 0]):
            trials, regression = chosen == index, self.regressions[index]
            own = {s: scores[s][trials] for s in regression.systems if s in scores}
            ratios[trials] = regression.apply(own, categories[trials], trust[trials])
        return ratios

    def shares(
        self, scores: Scores, categories: Categories, trust: Array | float = 1.0
    ) -> dict[str, Array]:
        """The terms that add up to the ratios."""
        chosen = self._choices(scores, len(categories.cell))
        shares: dict[str, Array] = {}
        for index in np.unique(chosen[chosen >= 0]):
            for system, term in self.regressions[index].shares(scores, categories, trust).items():
                shares[system] = np.where(chosen == index, term, shares.get(system, 0))
        return shares


def _suits(
    systems: Sequence[str], families: Sequence[Sequence[str]], scores: Scores, trials: int
) -> Array:
    """Whether each trial has most of every family among `systems`."""
    suits = np.ones(trials, bool)
    for family in families:
        if family[0] in systems:
            suits &= np.isnan(columns(scores, family, trials)).mean(axis=1) < 0.5
    return suits
