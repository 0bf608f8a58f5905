"""Channel compensation of GMM statistics, for the back ends that take them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.models.factors import Subspace, compensate, train_eigenchannels
from voxcue.ranges import Count, CountOrZero, Positive


@dataclass(frozen=True)
class Eigenchannels:
    eigenchannels: tuple[CountOrZero, ...] = ()
    """The rank; or several, for a stack of matrices, each from one value of `stack_by`."""
    stack_by: str = "channel"
    iterations: Count = 3
    relevance: Positive = 16.0

    def train_channels(
        self, statistics: Sequence[Array], recordings: Sequence[Recording]
    ) -> Arrays:
        speakers = np.array([recording.speaker for recording in recordings])
        sources = np.array([recording.labels.get(self.stack_by, "") for recording in recordings])
        channels = train_eigenchannels(
            statistics, speakers, sources, self.eigenchannels, self.iterations
        )
        return {"eigenchannels": channels.loadings}

    def compensated(self, model: Arrays, statistics: Array) -> Array:
        return compensate(statistics, Subspace(model["eigenchannels"]), self.relevance)
