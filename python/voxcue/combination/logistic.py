"""Prior-weighted logistic regression, with weights and an offset for each category of trial.

A category's are added to the global ones, and a penalty shrinks them toward those.
"""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array

EXCLUDED = 1e9
"""A penalty that holds a weight at zero."""


@dataclass(frozen=True)
class Penalties:
    weights: float = 1e-4
    category_weights: float = 0.1
    category_offsets: float = 1e-3


def train_logistic(
    scores: Array, is_target: Array, design: Array, cell: Array, penalties: Penalties, prior: float
) -> Array:
    """[weights, offset] for the global row and each category of `design`, which has a row per cell.

    No system's global weight is negative: on a few speakers, that is chance and does not last.
    """
    penalty = np.full((design.shape[1], scores.shape[1] + 1), float(penalties.category_weights))
    penalty[:, -1] = penalties.category_offsets
    penalty[0] = [*[penalties.weights] * scores.shape[1], 1e-8]
    problem = _Problem(scores, is_target, design, cell, prior)
    weights = problem.solve(np.zeros(penalty.shape), penalty)
    while (negative := (weights[0, :-1] < 0) & (penalty[0, :-1] < EXCLUDED)).any():
        penalty[:, :-1][:, negative] = EXCLUDED
        weights = problem.solve(np.where(penalty < EXCLUDED, weights, 0), penalty)
    return np.where(penalty < EXCLUDED, weights, 0)


class _Problem:
    """Newton's method. Sums are taken by cell, so categories add nothing to their cost."""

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

    def solve(self, weights: Array, penalty: Array) -> Array:
        cost, wrong = self._cost(weights, penalty)
        for _ in range(100):
            gradient, step = self._newton_step(weights, penalty, wrong)
            if np.vdot(gradient, step) < 1e-10:
                break
            for _ in range(30):
                new_cost, wrong = self._cost(weights - step, penalty)
                if new_cost <= cost:
                    break
                step /= 2
            weights, cost = weights - step, new_cost
        return weights

    def _cost(self, weights: Array, penalty: Array) -> tuple[float, Array]:
        """And each trial's probability of the wrong class."""
        by_cell = zip(self.spans, self.design @ weights, strict=True)
        ratios = np.concatenate([self.inputs[span] @ own for span, own in by_cell])
        margins = self.signs * (ratios + self.prior_odds)
        losses = np.log1p(np.exp(-np.abs(margins))) + np.maximum(-margins, 0)
        return self.importance @ losses + np.vdot(penalty, weights**2) / 2, -np.expm1(-losses)

    def _newton_step(self, weights: Array, penalty: Array, wrong: Array) -> tuple[Array, Array]:
        slopes = -self.signs * self.importance * wrong
        curved = self.inputs * (self.importance * wrong * (1 - wrong))[:, None]
        gradients = np.array([slopes[span] @ self.inputs[span] for span in self.spans])
        hessians = np.array([curved[span].T @ self.inputs[span] for span in self.spans])
        gradient = self.design.T @ gradients + penalty * weights
        pairs = self.design[:, :, None] * self.design[:, None]
        hessian = np.tensordot(pairs, hessians, (0, 0)).transpose(0, 2, 1, 3)
        hessian = hessian.reshape(weights.size, -1) + np.diag(penalty.ravel())
        return gradient, np.linalg.solve(hessian, gradient.ravel()).reshape(weights.shape)
