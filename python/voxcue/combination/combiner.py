"""From several systems' log-likelihood ratios to one, whichever of them a trial has."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories
from voxcue.combination.logistic import Penalties, train_logistic
from voxcue.combination.perceptron import train_perceptron
from voxcue.combination.trials import ScoredTrials, Scores
from voxcue.errors import VoxcueError

OFFSET = "offset"
SMALLEST_SCALE = 1e-3


@dataclass(frozen=True)
class CombinerOptions:
    systems: Sequence[str]
    side_information: Sequence[str] = ()
    families: Sequence[Sequence[str]] = ()
    """Systems that go missing together, such as those that need English words."""
    method: str = "logistic"
    penalties: Penalties = Penalties()
    prior: float = 0.5


@dataclass(frozen=True)
class Regression:
    """A weighted sum of scores."""

    systems: Sequence[str]
    categories: Sequence[str]
    weights: Sequence[Sequence[float]]
    """The systems' weights and the offset: globally, then what each category adds."""

    @classmethod
    def train(cls, options: CombinerOptions, dev: ScoredTrials) -> "Regression":
        inputs = _columns(dev.scores, options.systems, len(dev))
        usable = np.flatnonzero(~np.isnan(inputs).all(axis=1))
        inputs, is_target = np.nan_to_num(inputs[usable]), dev.is_target[usable]
        if is_target.all() or not is_target.any():
            return cls(options.systems, [], [[0.0] * (len(options.systems) + 1)])
        mixing = np.eye(len(options.systems))
        if options.method == "perceptron":
            mixing = train_perceptron(inputs, is_target)[0][:, None]
        elif options.method != "logistic":
            raise VoxcueError(f"method '{options.method}': choose logistic or perceptron")
        categories = dev.categories[usable]
        names = categories.names(options.side_information)
        design = categories.design(names)
        found = train_logistic(
            inputs @ mixing, is_target, design, categories.cell, options.penalties, options.prior
        )
        weights = np.column_stack([found[:, :-1] @ mixing.T, found[:, -1]])
        return cls(options.systems, names, weights.tolist())

    def shares(self, scores: Scores, categories: Categories) -> dict[str, Array]:
        """The terms that add up to the ratio. A missing system adds no evidence."""
        by_cell = (categories.design(self.categories) @ np.array(self.weights)).T
        shares = {
            system: np.nan_to_num(scores[system]) * weights[categories.cell]
            for system, weights in zip(self.systems, by_cell, strict=False)
            if system in scores
        }
        return {**shares, OFFSET: by_cell[-1][categories.cell]}

    def apply(self, scores: Scores, categories: Categories) -> Array:
        return reduce(np.add, self.shares(scores, categories).values())


@dataclass(frozen=True)
class Combiner:
    """A regression on all systems, and one for each choice of families that are absent."""

    options: CombinerOptions
    regressions: Sequence[Regression]

    @classmethod
    def train(cls, options: CombinerOptions, dev: ScoredTrials) -> "Combiner":
        own = [[s for s in family if s in options.systems] for family in options.families]
        families = [family for family in own if 0 < len(family) < len(options.systems)]
        regressions = []
        for count in range(len(families) + 1):
            for absent in combinations(families, count):
                if kept := [s for s in options.systems if not any(s in f for f in absent)]:
                    # Each learns only from trials that it could be given.
                    usable = dev[_suits(kept, families, dev.scores, len(dev))]
                    regressions.append(Regression.train(replace(options, systems=kept), usable))
        return cls(replace(options, families=families), regressions)

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Combiner":
        fields = dict(plain)
        regressions = [Regression(**each) for each in fields.pop("combiners")]
        fields["systems"] = regressions[0].systems
        fields["penalties"] = Penalties(**fields.get("penalties", {}))
        return cls(CombinerOptions(**fields), regressions)

    def to_plain(self) -> dict[str, object]:
        return {**asdict(self.options), "combiners": [asdict(each) for each in self.regressions]}

    @property
    def systems(self) -> Sequence[str]:
        return self.options.systems

    @property
    def side_information(self) -> set[str]:
        """The kinds that it has weights for."""
        return {name.partition("=")[0] for each in self.regressions for name in each.categories}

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

    def apply(self, scores: Scores, categories: Categories) -> Array:
        chosen = self._choices(scores, len(categories.cell))
        ratios = np.full(len(chosen), np.nan)
        for index in np.unique(chosen[chosen >= 0]):
            trials, regression = chosen == index, self.regressions[index]
            own = {s: scores[s][trials] for s in regression.systems if s in scores}
            ratios[trials] = regression.apply(own, categories[trials])
        return ratios

    def shares(self, scores: Scores, categories: Categories) -> dict[str, Array]:
        """The terms that add up to the ratios."""
        chosen = self._choices(scores, len(categories.cell))
        shares: dict[str, Array] = {}
        for index in np.unique(chosen[chosen >= 0]):
            for system, term in self.regressions[index].shares(scores, categories).items():
                shares[system] = np.where(chosen == index, term, shares.get(system, 0))
        return shares


def calibrate(scores: Array, is_target: Array, prior: float = 0.5) -> tuple[float, float]:
    """The scale and offset that make one system's scores log-likelihood ratios.

    The scale stays above zero, so that even a useless system keeps the order of its scores.
    """
    present = ~np.isnan(scores)
    if not present.any():
        return 1.0, 0.0
    centre, spread = float(scores[present].mean()), float(scores[present].std()) or 1.0
    count = len(scores)
    dev = ScoredTrials(
        {"": (scores - centre) / spread}, is_target, Categories.none(count), np.zeros(count)
    )
    weight, offset = Regression.train(CombinerOptions([""], prior=prior), dev).weights[0]
    scale = max(weight, SMALLEST_SCALE) / spread
    return scale, offset - scale * centre


def _columns(scores: Scores, systems: Sequence[str], trials: int) -> Array:
    return np.column_stack([scores.get(system, np.full(trials, np.nan)) for system in systems])


def _suits(
    systems: Sequence[str], families: Sequence[Sequence[str]], scores: Scores, trials: int
) -> Array:
    """Whether each trial has most of every family among `systems`."""
    suits = np.ones(trials, bool)
    for family in families:
        if family[0] in systems:
            suits &= np.isnan(_columns(scores, family, trials)).mean(axis=1) < 0.5
    return suits
