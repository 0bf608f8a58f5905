"""Frames through LDA+MLLT."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, Arrays, save_arrays
from voxcue.corpus.english import PHONES
from voxcue.extractor import (
    Batch,
    Extracted,
    Extractor,
    ModelOf,
    OptionalStream,
    Stream,
    TrainingData,
)
from voxcue.models.lda_mllt import class_moments, train_lda_mllt
from voxcue.ranges import Count

STATES = 3


@dataclass(frozen=True)
class LdaMllt(Extractor):
    """The classes are a background model's Gaussians or, given an `alignment`, its phone states."""

    frames: Stream
    dimensions: Count = 39
    ubm: ModelOf = ModelOf("")
    """Its own frames must be the first dimensions of these."""
    alignment: OptionalStream = OptionalStream("")
    vad: OptionalStream = OptionalStream("")
    """With an alignment: which of its frames these are."""

    def train(self, data: TrainingData, folder: Path) -> None:
        moments = np.asarray(data.sum(self._moments))
        save_arrays(folder, {"projection": train_lda_mllt(moments, self.dimensions)})

    def extract(self, batch: Batch, model: Arrays) -> Extracted:
        for key, frames in batch[self.frames].items():
            yield key, frames @ model["projection"].T

    def _moments(self, batch: Batch) -> Array | int:
        total: Array | int = 0
        for key, frames in batch[self.frames].items():
            if not self.alignment:
                ubm = batch.model_of(self.ubm)
                classes = ubm.posteriors(frames[:, : ubm.means.shape[1]]).argmax(axis=1)
                total += class_moments(frames, classes, len(ubm.weights))
            elif (phones := batch[self.alignment].get(key)) is not None:
                states = STATES * phones[:, 1:2].astype(int) + np.arange(STATES)
                classes = np.repeat(states.ravel(), phones[:, 3:].astype(int).ravel())
                is_speech = batch[self.vad][key] > 0
                total += class_moments(frames, classes[is_speech], STATES * len(PHONES))
        return total
