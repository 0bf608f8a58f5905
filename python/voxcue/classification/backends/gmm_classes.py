"""A MAP-adapted GMM for each class, scored as `gmm_ratio` scores a speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.models.gmm_ratio import ratio_models, ratio_probes
from voxcue.ranges import Positive


@dataclass(frozen=True)
class GmmClasses(Classifier):
    """Takes GMM statistics. A score is the log-likelihood ratio to the background, per frame."""

    is_absolute = True

    relevance: Positive = 16.0

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        statistics = np.array(values)
        pooled = np.stack([statistics[classes == c].sum(axis=0) for c in range(classes.max() + 1)])
        return {"classes": ratio_models(pooled, self.relevance)}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return ratio_probes(np.array(values)) @ model["classes"].T
