"""A MAP-adapted GMM for each class, scored as `gmm_ratio` scores a speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.backends.gmm_ratio import GmmRatio


@dataclass(frozen=True)
class GmmClasses(Classifier):
    """Takes GMM statistics. A score is the log-likelihood ratio to the background, per frame."""

    relevance: float = 16.0

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        members = [np.flatnonzero(classes == label).tolist() for label in range(classes.max() + 1)]
        return {"classes": GmmRatio(relevance=self.relevance).enrol({}, np.array(values), members)}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return GmmRatio().probe({}, np.array(values)) @ model["classes"].T
