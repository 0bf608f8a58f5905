"""Choices made on development trials, by holding out speakers.

Holding out trials would not do: the same two voices would be on both sides of the split.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.combiner import Combination, Recipe, ScoredTrials
from voxcue.combination.logistic import Penalties
from voxcue.evaluation.metrics import measure

FOLDS = 5


def cross_fit(recipe: Recipe, dev: ScoredTrials) -> Array:
    """Each trial's ratio from a combination that never saw either of its speakers."""
    folds = np.sort(dev.speakers % FOLDS, axis=1)
    ratios = np.full(len(folds), np.nan)
    for pair in combinations_with_replacement(range(FOLDS), 2):
        held_out = np.flatnonzero((folds == pair).all(axis=1))
        if len(held_out):
            combination = Combination.train(
                recipe, dev[np.flatnonzero(~np.isin(folds, pair).any(axis=1))]
            )
            test = dev[held_out]
            ratios[held_out] = combination.apply(test.scores, test.categories)
    return ratios


def cllr(ratios: Array, is_target: Array) -> float:
    return measure(np.nan_to_num(ratios), is_target)["cllr"]


def with_best_shrinkage(
    recipe: Recipe, dev: ScoredTrials, factors: Sequence[float]
) -> tuple[Recipe, Array]:
    """The recipe with its penalties times the best of `factors`, and its cross-fitted ratios."""
    tried = []
    for factor in factors:
        penalties = Penalties(**{k: factor * v for k, v in vars(recipe.penalties).items()})
        candidate = replace(recipe, penalties=penalties)
        tried.append((candidate, cross_fit(candidate, dev)))
    return min(tried, key=lambda pair: cllr(pair[1], dev.is_target))


def best_systems(recipe: Recipe, dev: ScoredTrials, count: int) -> list[str]:
    """Add, one at a time, the system that lowers the cost most."""
    chosen: list[str] = []

    def cost(system: str) -> float:
        combination = Combination.train(
            replace(recipe, systems=[*chosen, system], families=()), dev
        )
        return cllr(combination.apply(dev.scores, dev.categories), dev.is_target)

    for _ in range(min(count, len(recipe.systems))):
        chosen.append(min((s for s in recipe.systems if s not in chosen), key=cost))
    return chosen
