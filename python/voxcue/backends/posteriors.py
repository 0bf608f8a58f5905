"""A pretrained model's own posteriors as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier


@dataclass(frozen=True)
class Posteriors(Classifier):
    """Adds up the log posteriors of the model's outputs that stand for each class.

    An output stands for the class whose training recordings give it most probability, so a class
    need not be spelt as the model spells it, and may gather many languages.
    """

    def train(self, values: Sequence[Any], classes: Array, speakers: Array) -> Arrays:
        posteriors = np.exp(values)
        means = np.array([posteriors[classes == c].mean(axis=0) for c in range(classes.max() + 1)])
        # A class that wins no output still has its likeliest one.
        stands_for = (means == means.max(axis=0)) | (means == means.max(axis=1, keepdims=True))
        return {"stands_for": stands_for}

    def score(self, model: Arrays, values: Sequence[Any]) -> Array:
        logs = np.where(model["stands_for"], np.stack(values)[:, None, :], -np.inf)
        return np.logaddexp.reduce(logs, axis=2)
