"""The floor for every other system: what a recording's length alone gives away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier


@dataclass(frozen=True)
class Duration(Classifier):
    """A Gaussian per class, all of one variance, over the log of the number of frames."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        lengths = _log_lengths(values)
        means = np.bincount(classes, lengths) / np.bincount(classes)
        return {"means": means, "variance": np.array([np.var(lengths - means[classes]) + 1e-4])}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return -((_log_lengths(values)[:, None] - model["means"]) ** 2) / (2 * model["variance"])


def _log_lengths(values: Sequence[Array]) -> Array:
    return np.log([len(frames) for frames in values])
