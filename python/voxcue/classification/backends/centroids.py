"""The class whose mean points most nearly a vector's way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.models.nap import unit_rows


@dataclass(frozen=True)
class Centroids(Classifier):
    """A score is a cosine, seen from the centre of the classes."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        vectors = np.array(values)
        means = np.array([vectors[classes == c].mean(axis=0) for c in range(classes.max() + 1)])
        centre = means.mean(axis=0)
        return {"centre": centre, "directions": unit_rows(means - centre)}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return unit_rows(np.array(values) - model["centre"]) @ model["directions"].T
