"""A single-layer perceptron: one sigmoid unit, trained on squared error."""

import numpy as np

from voxcue.arrays import Array

DECAY = 1e-3


def train_perceptron(scores: Array, is_target: Array) -> tuple[Array, float]:
    """A weight per column of `scores`, and the bias. Both classes weigh the same in all."""
    from scipy.optimize import minimize
    from scipy.special import expit

    centre, spread = scores.mean(axis=0), scores.std(axis=0) + 1e-10
    inputs = np.column_stack([(scores - centre) / spread, np.ones(len(scores))])
    importance = 0.5 / np.where(is_target, is_target.sum(), (~is_target).sum())

    def cost(weights: Array) -> tuple[float, Array]:
        outputs = expit(inputs @ weights)
        errors = outputs - is_target
        slopes = 2 * importance * errors * outputs * (1 - outputs)
        value = importance @ errors**2 + DECAY * weights @ weights / 2
        return value, slopes @ inputs + DECAY * weights

    found = minimize(cost, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    weights = found[:-1] / spread
    return weights, float(found[-1] - weights @ centre)
