"""A weighted sum of scores that is a log-likelihood ratio: the fewer speakers, the nearer 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories
from voxcue.combination.evidence import contenders, doubt
from voxcue.combination.logistic import Penalties, train_logistic, train_scale
from voxcue.combination.perceptron import train_perceptron
from voxcue.combination.trials import ScoredTrials, Scores, columns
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
    systems: Sequence[str]
    categories: Sequence[str]
    weights: Sequence[Sequence[float]]
    """The systems' weights and the offset: globally, then what each category adds."""

    @classmethod
    def train(cls, options: CombinerOptions, dev: ScoredTrials) -> "Regression":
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
        found = train_logistic(inputs, dev.is_target, design, cell, penalties, options.prior)

        by_cell = design @ found
        ratios = np.einsum("ts,ts->t", inputs, by_cell[cell, :-1]) + by_cell[cell, -1]
        found *= train_scale(ratios, dev.is_target, doubt(speakers))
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
