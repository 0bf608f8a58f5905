"""A weighted sum of scores that is a log-likelihood ratio: the fewer speakers, the nearer 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import DURATION, Categories, likeness, unfamiliarity
from voxcue.combination.evidence import contenders, doubt, usual_range
from voxcue.combination.logistic import (
    SMALLEST_SCALE,
    Penalties,
    Sides,
    train_logistic,
    train_scale,
)
from voxcue.combination.perceptron import train_perceptron
from voxcue.combination.trials import ScoredTrials, Scores, columns
from voxcue.errors import VoxcueError

OFFSET = "offset"


@dataclass(frozen=True)
class CombinerOptions:
    systems: Sequence[str]
    side_information: Sequence[str] = ()
    families: Sequence[Sequence[str]] = ()
    """Systems that go missing together, such as those that need English words."""
    method: str = "logistic"
    penalties: Penalties = Penalties()
    prior: float = 0.5
    conditions: Mapping[str, str] = field(default_factory=dict)
    """By system, the stream that describes the conditions which move its scores."""
    fallback: float = 1.0
    """The share of the evidence that counts where a family is absent."""

    def measures(self, categories: Categories) -> list[str]:
        """Those to learn from, duration first."""
        streams = sorted({self.conditions[s] for s in self.systems if s in self.conditions})
        names = [DURATION, *(name(s) for s in streams for name in (unfamiliarity, likeness))]
        return [
            name
            for name in names
            if name.partition("=")[0] in self.side_information
            and np.isfinite(categories.measures.get(name, ())).any()
        ]


@dataclass(frozen=True)
class Regression:
    systems: Sequence[str]
    categories: Sequence[str]
    weights: Sequence[Sequence[float]]
    """The systems' weights and the offset: globally, then what each category and measure adds."""
    measures: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Each one's range on dev. Its effect is 0 in the middle, and stops growing at the ends."""

    @classmethod
    def train(cls, options: CombinerOptions, dev: ScoredTrials) -> Regression:
        inputs = columns(dev.scores, options.systems, len(dev))
        usable = np.flatnonzero(~np.isnan(inputs).all(axis=1))
        inputs, dev = np.nan_to_num(inputs[usable]), replace(dev, scores={})[usable]
        if dev.is_target.all() or not dev.is_target.any():
            return cls(options.systems, [], [[0.0] * (len(options.systems) + 1)])
        speakers, cell = dev.target_speakers, dev.categories.cell
        mixing = _mixing(options.method, inputs, dev)
        inputs = inputs @ mixing
        names = dev.categories.names(options.side_information)
        design = dev.categories.design(names)
        penalties = options.penalties.with_categories_raised(doubt(speakers))
        ranges = {
            name: usual_range(dev.categories.measures[name])
            for name in options.measures(dev.categories)
        }
        measures = _centred(dev.categories, ranges)
        sides = Sides(design, cell, measures, reweighting=int(DURATION in ranges))
        found = train_logistic(inputs, dev.is_target, sides, penalties, options.prior)

        by_trial = np.hstack([design[cell], measures]) @ found
        ratios = np.einsum("ts,ts->t", inputs, by_trial[:, :-1]) + by_trial[:, -1]
        found *= train_scale(ratios, dev.is_target, doubt(speakers))
        weights = np.column_stack([found[:, :-1] @ mixing.T, found[:, -1]])
        return cls(options.systems, names, weights.tolist(), ranges)

    def corrected(self, factor: float, shift: float = 0.0) -> Regression:
        """Its ratios are this one's times `factor`, plus `shift`."""
        weights = factor * np.array(self.weights)
        weights[0, -1] += shift
        return replace(self, weights=weights.tolist())

    def shares(
        self, scores: Scores, categories: Categories, trust: Array | float = 1.0
    ) -> dict[str, Array]:
        """The terms that add up to the ratio. A missing system adds no evidence."""
        by_category, by_measure = np.split(np.array(self.weights), [len(self.categories) + 1])
        by_cell = categories.design(self.categories) @ by_category
        measures = _centred(categories, self.measures)

        def weights(column: int) -> Array:
            return by_cell[categories.cell, column] + measures @ by_measure[:, column]

        shares = {
            system: np.nan_to_num(scores[system]) * weights(column)
            for column, system in enumerate(self.systems)
            if system in scores
        }
        return {**shares, OFFSET: weights(-1) * trust}

    def apply(self, scores: Scores, categories: Categories, trust: Array | float = 1.0) -> Array:
        return reduce(np.add, self.shares(scores, categories, trust).values())


def _centred(categories: Categories, ranges: Mapping[str, Sequence[float]]) -> Array:
    """A column per measure, which is 0 where that is unknown."""
    centred = np.zeros((len(categories.cell), len(ranges)), np.float32)
    for column, (name, (low, high)) in enumerate(ranges.items()):
        if name in categories.measures:
            centred[:, column] = categories.measures[name].clip(low, high) - (low + high) / 2
    return np.nan_to_num(centred, copy=False)


def _mixing(method: str, inputs: Array, dev: ScoredTrials) -> Array:
    """From the systems to the regression's inputs."""
    kept = np.eye(inputs.shape[1])[:, contenders(inputs, dev)]
    if method == "logistic":
        return kept
    if method == "perceptron":
        return kept @ train_perceptron(inputs @ kept, dev.is_target)[0][:, None]
    raise VoxcueError(f"method '{method}': choose logistic or perceptron")


def calibrate(system: str, dev: ScoredTrials, prior: float = 0.5) -> tuple[float, float]:
    """The scale and offset that make one system's scores log-likelihood ratios.

    The scale stays above zero, so that even a useless system keeps the order of its scores.
    """
    scores = dev.scores[system]
    present = ~np.isnan(scores)
    if not present.any():
        return 1.0, 0.0
    centre, spread = float(scores[present].mean()), float(scores[present].std()) or 1.0
    standard = replace(dev, scores={system: (scores - centre) / spread})
    weight, offset = Regression.train(CombinerOptions([system], prior=prior), standard).weights[0]
    scale = max(weight, SMALLEST_SCALE) / spread
    return scale, offset - scale * centre
