"""Newton's method for a convex cost with a quadratic penalty.

SciPy has it too, but a detector is fitted as it is used, and importing `scipy.optimize` would take
longer than the fit.
"""

from typing import Protocol

import numpy as np

from voxcue.arrays import Array

MOST_STEPS, MOST_HALVINGS = 100, 30
TOLERANCE = 1e-10


class Loss(Protocol):
    def __call__(self, parameters: Array) -> tuple[float, Array]:
        """The loss, and the posteriors that `derivatives` takes."""

    def derivatives(self, posteriors: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian."""


def minimise(loss: Loss, penalty: Array, systems: Array) -> Array:
    """The parameters with the least loss plus `penalty` times half their squares.

    `systems` has a row per system: the places of its weights, the global one first. A system that
    only helps by being subtracted fits the noise of a few speakers, so its weights are held at 0.
    """
    parameters, free = np.zeros(len(penalty)), np.ones(len(penalty), bool)
    while True:
        parameters = _descend(loss, penalty, np.where(free, parameters, 0), free)
        negative = parameters[systems[:, 0]] < 0
        if not negative.any():
            return parameters
        free[systems[negative]] = False


def _descend(loss: Loss, penalty: Array, parameters: Array, free: Array) -> Array:
    def penalised(candidate: Array) -> tuple[float, Array]:
        value, posteriors = loss(candidate)
        return value + penalty @ candidate**2 / 2, posteriors

    cost, posteriors = penalised(parameters)
    for _ in range(MOST_STEPS):
        gradient, hessian = loss.derivatives(posteriors)
        gradient, hessian = gradient + penalty * parameters, hessian + np.diag(penalty)
        step = np.zeros(len(parameters))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        if gradient @ step < TOLERANCE:
            break
        for _ in range(MOST_HALVINGS):
            new_cost, posteriors = penalised(parameters - step)
            if new_cost <= cost:
                break
            step /= 2
        parameters, cost = parameters - step, new_cost
    return parameters
