"""A linear SVM between each class and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.models.scaling import Scaling, scale, train_scaling
from voxcue.models.svm import solve_dual
from voxcue.ranges import CountOrZero, Positive


@dataclass(frozen=True)
class LinearSvm(Classifier):
    """A score is the signed distance from the class's plane, in margins."""

    scaling: Scaling = "none"
    ngrams: CountOrZero = 0
    """Above 0, values are n-gram counts, and this many of the commonest are kept."""
    cost: Positive = 1.0
    """For vectors whose mean squared distance from their centre is 1."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        scaling = train_scaling(values, self.scaling, self.ngrams)
        vectors = scale(scaling, values)
        centre = vectors.mean(axis=0)
        vectors = vectors - centre
        kernel = (vectors @ vectors.T).astype(np.float64)
        size = kernel.diagonal().mean() + 1e-12
        kernel /= size
        solutions = [solve_dual(kernel, classes == c, self.cost) for c in range(classes.max() + 1)]
        coefficients, biases = (np.array(part, np.float32) for part in zip(*solutions, strict=True))
        planes = coefficients @ vectors / np.float32(size)
        return {**scaling, "planes": planes, "biases": biases - planes @ centre}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return scale(model, values) @ model["planes"].T + model["biases"]
