"""A pretrained model's own posteriors as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier


@dataclass(frozen=True)
class Posteriors(Classifier):
    """Values are log posteriors. A class scores as the output that its training rows favour.

    So a class need not be spelt as the model spells it.
    """

    is_absolute = True

    gather: bool = False
    """Whether each other output also counts, for the class that gives it most probability."""
    direct: bool = False
    """Whether the outputs are the classes, as a task's `classes` lists them."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        if self.direct:
            return {"stands_for": np.eye(len(values[0]), dtype=bool)}
        posteriors = np.exp(values)
        means = np.array([posteriors[classes == c].mean(axis=0) for c in range(classes.max() + 1)])
        stands_for = means == means.max(axis=1, keepdims=True)
        if self.gather:
            stands_for |= means == means.max(axis=0)
        return {"stands_for": stands_for}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        logs = np.where(model["stands_for"], np.stack(values)[:, None, :], -np.inf)
        return np.logaddexp.reduce(logs, axis=2)
