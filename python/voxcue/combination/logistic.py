"""Prior-weighted logistic regression, with weights and an offset for each category of trial.

A category's are added to the global ones, and a penalty shrinks them toward those.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.newton import minimise

SMALLEST_SCALE = 1e-3


@dataclass(frozen=True)
class Penalties:
    weights: float = 1e-4
    category_weights: float = 0.1
    category_offsets: float = 1e-3

    def with_categories_raised(self, by: float) -> Penalties:
        return Penalties(self.weights, self.category_weights + by, self.category_offsets + by)


class Sides(NamedTuple):
    """Side information, as the regression takes it."""

    design: Array
    """A row per cell: 1, and then whether it is in each category."""
    cell: Array
    measures: Array
    """A row per trial. Each measure moves the offset."""
    reweighting: int = 0
    """So many of the first measures move the weights too."""


def train_logistic(
    scores: Array, is_target: Array, sides: Sides, penalties: Penalties, prior: float
) -> Array:
    """[weights, offset]: globally, for each category, and then for a unit of each measure."""
    shape = sides.design.shape[1] + sides.measures.shape[1], scores.shape[1] + 1
    penalty = np.full(shape, float(penalties.category_weights))
    penalty[:, -1] = penalties.category_offsets
    penalty[0] = [*[penalties.weights] * scores.shape[1], 1e-8]
    first_offset_only = sides.design.shape[1] + sides.reweighting
    is_fitted = np.ones(shape, bool)
    is_fitted[first_offset_only:, :-1] = False
    places = np.arange(penalty.size).reshape(shape)[:first_offset_only, :-1]
    found = np.zeros(shape)
    loss = _CrossEntropy(scores, is_target, sides, prior)
    found[is_fitted] = minimise(loss, penalty[is_fitted], places.T)
    return found


def train_scale(ratios: Array, is_target: Array, penalty: float) -> float:
    """The factor, at most 1, that costs least with a penalty on the mean square of the ratios."""
    loss = _plain_loss(ratios, is_target)
    mean_square = loss.importance @ ratios**2
    scale, _ = minimise(loss, np.array([penalty * mean_square + 1e-8, 1e8]), np.array([[0]]))
    return min(float(scale), 1.0)


def train_correction(ratios: Array, is_target: Array, penalty: float) -> tuple[float, float]:
    """The factor, at most 1, and the offset that cost least. `penalty` is as for `train_scale`."""
    from scipy.optimize import minimize

    loss = _plain_loss(ratios, is_target)

    def cost(parameters: Array) -> tuple[float, Array]:
        value, posteriors = loss(parameters)
        return value, loss.derivatives(posteriors)[0]

    bounds = [(SMALLEST_SCALE, 1), (None, None)]
    factor, offset = minimize(cost, [1, 0], jac=True, bounds=bounds, tol=1e-10).x.tolist()
    modesty = train_scale(factor * ratios + offset, is_target, penalty)
    return modesty * factor, modesty * offset


def _plain_loss(ratios: Array, is_target: Array) -> _CrossEntropy:
    none = Sides(np.ones((1, 1)), np.zeros(len(ratios), int), np.zeros((len(ratios), 0)))
    return _CrossEntropy(ratios[:, None], is_target, none, 0.5)


class _CrossEntropy:
    """Sums are taken by cell, so categories add nothing to their cost."""

    def __init__(self, scores: Array, is_target: Array, sides: Sides, prior: float) -> None:
        design, cell, measures, reweighting = sides
        order = np.argsort(cell, kind="stable")
        used, starts = np.unique(cell[order], return_index=True)
        self.design = design[used]
        self.spans = [slice(a, b) for a, b in zip(starts, [*starts[1:], len(cell)], strict=True)]
        self.inputs = np.column_stack([scores, np.ones(len(scores))])[order]
        moved = [self.inputs * measure[:, None] for measure in measures[order, :reweighting].T]
        self.graded = np.hstack([*moved, measures[order, reweighting:]])
        self.signs = np.where(is_target[order], 1.0, -1.0)
        targets = int(is_target.sum())
        shares = prior / max(targets, 1), (1 - prior) / max(len(is_target) - targets, 1)
        self.importance = np.where(is_target[order], *shares)
        self.prior_odds = np.log(prior / (1 - prior))

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        """And each trial's probability of the wrong class."""
        by_category, by_measure = np.split(parameters, [len(parameters) - self.graded.shape[1]])
        weights = self.design @ by_category.reshape(self.design.shape[1], -1)
        by_cell = zip(self.spans, weights, strict=True)
        ratios = np.concatenate([self.inputs[span] @ own for span, own in by_cell])
        margins = self.signs * (ratios + self.graded @ by_measure + self.prior_odds)
        losses = np.log1p(np.exp(-np.abs(margins))) + np.maximum(-margins, 0)
        return self.importance @ losses, -np.expm1(-losses)

    def derivatives(self, posteriors: Array) -> tuple[Array, Array]:
        slopes = -self.signs * self.importance * posteriors
        curvatures = (self.importance * posteriors * (1 - posteriors))[:, None]
        curved = self.inputs * curvatures
        gradients = np.array([slopes[span] @ self.inputs[span] for span in self.spans])
        hessians = np.array([curved[span].T @ self.inputs[span] for span in self.spans])
        gradient = (self.design.T @ gradients).ravel()
        pairs = self.design[:, :, None] * self.design[:, None]
        hessian = np.tensordot(pairs, hessians, (0, 0)).transpose(0, 2, 1, 3)
        crosses = np.array([curved[span].T @ self.graded[span] for span in self.spans])
        cross = np.tensordot(self.design, crosses, (0, 0))
        cross = cross.reshape(len(gradient), self.graded.shape[1])
        graded = self.graded.T @ (self.graded * curvatures)
        blocks = [[hessian.reshape(len(gradient), -1), cross], [cross.T, graded]]
        return np.append(gradient, slopes @ self.graded), np.block(blocks)
