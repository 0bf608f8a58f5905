"""GMM means without their channel, for tasks whose own rows cannot teach what a channel is."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Arrays, save_arrays
from voxcue.extractor import Batch, Extracted, Extractor, Stream, TrainingData
from voxcue.models.factors import Subspace, compensate, train_eigenchannels
from voxcue.models.gmm import map_offsets
from voxcue.ranges import CountOrZero, Positive


@dataclass(frozen=True)
class Supervectors(Extractor):
    """MAP offsets after eigenchannel compensation, at unit length."""

    statistics: Stream
    eigenchannels: CountOrZero = 50
    relevance: Positive = 4.0

    def train(self, data: TrainingData, folder: Path) -> None:
        rows = [
            (batch.recordings[key].speaker, value)
            for batch in data.batches()
            for key, value in batch[self.statistics].items()
        ]
        speakers, statistics = (np.array(column) for column in zip(*rows, strict=True))
        one_source = np.zeros(len(speakers))
        channels = data.run(
            train_eigenchannels, statistics, speakers, one_source, [self.eigenchannels]
        )
        counts = statistics[:, :, :1].sum(axis=0)
        save_arrays(folder, {"eigenchannels": channels.loadings, "scales": np.sqrt(counts)})

    def extract(self, batch: Batch, model: Arrays) -> Extracted:
        channels = Subspace(model["eigenchannels"])
        for key, raw in batch[self.statistics].items():
            (statistics,) = compensate(raw[None], channels, self.relevance)
            vector = (map_offsets(statistics, self.relevance) * model["scales"]).ravel()
            yield key, vector / np.linalg.norm(vector)
