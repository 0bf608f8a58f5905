"""Prior-weighted logistic regression, with weights and an offset for each category of trial.

A category's are added to the global ones, and a penalty shrinks them toward those.
"""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.newton import minimise


@dataclass(frozen=True)
class Penalties:
    weights: float = 1e-4
    category_weights: float = 0.1
    category_offsets: float = 1e-3

    def with_categories_raised(self, by: float) -> "Penalties":
        return Penalties(self.weights, self.category_weights + by, self.category_offsets + by)


def train_logistic(
    scores: Array, is_target: Array, design: Array, cell: Array, penalties: Penalties, prior: float
) -> Array:
    """[weights, offset], globally and for each category of `design`, which has a row per cell."""
    penalty = np.full((design.shape[1], scores.shape[1] + 1), float(penalties.category_weights))
    penalty[:, -1] = penalties.category_offsets
    penalty[0] = [*[penalties.weights] * scores.shape[1], 1e-8]
    places = np.arange(penalty.size).reshape(penalty.shape)
    loss = _CrossEntropy(scores, is_target, design, cell, prior)
    return minimise(loss, penalty.ravel(), places[:, :-1].T)[places]


def train_scale(ratios: Array, is_target: Array, penalty: float) -> float:
    """The factor, at most 1, that costs least with a penalty on the mean square of the ratios."""
    loss = _CrossEntropy(
        ratios[:, None], is_target, np.ones((1, 1)), np.zeros(len(ratios), int), 0.5
    )
    mean_square = loss.importance @ ratios**2
    scale, _ = minimise(loss, np.array([penalty * mean_square + 1e-8, 1e8]), np.array([[0]]))
    return min(float(scale), 1.0)


class _CrossEntropy:
    """Sums are taken by cell, so categories add nothing to their cost."""

    def __init__(
        self, scores: Array, is_target: Array, design: Array, cell: Array, prior: float
    ) -> None:
        order = np.argsort(cell, kind="stable")
        used, starts = np.unique(cell[order], return_index=True)
        self.design = design[used]
        self.spans = [slice(a, b) for a, b in zip(starts, [*starts[1:], len(cell)], strict=True)]
        self.inputs = np.column_stack([scores, np.ones(len(scores))])[order]
        self.signs = np.where(is_target[order], 1.0, -1.0)
        targets = int(is_target.sum())
        shares = prior / max(targets, 1), (1 - prior) / max(len(is_target) - targets, 1)
        self.importance = np.where(is_target[order], *shares)
        self.prior_odds = np.log(prior / (1 - prior))

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        """And each trial's probability of the wrong class."""
        weights = self.design @ parameters.reshape(self.design.shape[1], -1)
        by_cell = zip(self.spans, weights, strict=True)
        ratios = np.concatenate([self.inputs[span] @ own for span, own in by_cell])
        margins = self.signs * (ratios + self.prior_odds)
        losses = np.log1p(np.exp(-np.abs(margins))) + np.maximum(-margins, 0)
        return self.importance @ losses, -np.expm1(-losses)

    def derivatives(self, posteriors: Array) -> tuple[Array, Array]:
        slopes = -self.signs * self.importance * posteriors
        curved = self.inputs * (self.importance * posteriors * (1 - posteriors))[:, None]
        gradients = np.array([slopes[span] @ self.inputs[span] for span in self.spans])
        hessians = np.array([curved[span].T @ self.inputs[span] for span in self.spans])
        gradient = (self.design.T @ gradients).ravel()
        pairs = self.design[:, :, None] * self.design[:, None]
        hessian = np.tensordot(pairs, hessians, (0, 0)).transpose(0, 2, 1, 3)
        return gradient, hessian.reshape(len(gradient), -1)
