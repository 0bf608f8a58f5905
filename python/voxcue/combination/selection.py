"""Choices made on development trials, by holding out speakers.

Holding out trials would not do: the same two voices would be on both sides of the split.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.combiner import Combiner
from voxcue.combination.logistic import Penalties
from voxcue.combination.regression import CombinerOptions, calibrate
from voxcue.combination.trials import ScoredTrials
from voxcue.models.folds import balanced_weights

FOLDS = 5
SIGNIFICANCE = 0.05


def cross_fit(options: CombinerOptions, dev: ScoredTrials) -> Array:
    """Each trial's ratio from a combiner that never saw either of its speakers."""
    folds = np.sort(dev.speakers % FOLDS, axis=1)
    ratios = np.full(len(folds), np.nan)
    for pair in combinations_with_replacement(range(FOLDS), 2):
        held_out = np.flatnonzero((folds == pair).all(axis=1))
        if len(held_out):
            combiner = Combiner.train(
                options, dev[np.flatnonzero(~np.isin(folds, pair).any(axis=1))]
            )
            test = dev[held_out]
            ratios[held_out] = combiner.apply(test.scores, test.categories)
    return ratios


def cllr(ratios: Array, is_target: Array) -> float:
    return float(_losses(ratios, is_target).sum() / np.log(2))


def _losses(ratios: Array, is_target: Array) -> Array:
    """Each trial's part in the mean of the targets' and the nontargets' logarithmic loss."""
    weights = balanced_weights(is_target.astype(int))
    losses = np.logaddexp(0, np.nan_to_num(np.where(is_target, -ratios, ratios)))
    return losses * weights / weights.sum()


def is_clearly_better(system: str, other: str, dev: ScoredTrials) -> bool:
    """Whether its calibrated Cllr is lower, by a one-sided t-test over the enrolled speakers."""
    from scipy.special import stdtrit

    def losses(name: str) -> Array:
        scale, offset = calibrate(name, dev)
        return _losses(scale * dev.scores[name] + offset, dev.is_target)

    speakers = np.unique(dev.speakers[:, 0], return_inverse=True)[1]
    gains = np.bincount(speakers, losses(other) - losses(system))
    if len(gains) < 2:
        return False
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return bool(gains.mean() > stdtrit(len(gains) - 1, 1 - SIGNIFICANCE) * error)


def with_best_shrinkage(
    options: CombinerOptions, dev: ScoredTrials, factors: Sequence[float]
) -> tuple[CombinerOptions, Array]:
    """The options with its penalties times the best of `factors`, and its cross-fitted ratios."""
    tried = []
    for factor in factors:
        penalties = Penalties(**{k: factor * v for k, v in vars(options.penalties).items()})
        candidate = replace(options, penalties=penalties)
        tried.append((candidate, cross_fit(candidate, dev)))
    return min(tried, key=lambda pair: cllr(pair[1], dev.is_target))


def best_systems(options: CombinerOptions, dev: ScoredTrials, count: int) -> list[str]:
    """Add, one at a time, the system that lowers the cost most."""
    chosen: list[str] = []

    def cost(system: str) -> float:
        combiner = Combiner.train(replace(options, systems=[*chosen, system], families=()), dev)
        return cllr(combiner.apply(dev.scores, dev.categories), dev.is_target)

    for _ in range(min(count, len(options.systems))):
        chosen.append(min((s for s in options.systems if s not in chosen), key=cost))
    return chosen
