"""Side information that needs no labels: how unfamiliar a recording is, and in what way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, Arrays, save_arrays
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.extractor import Batch, Extracted, Extractor, Stream, TrainingData
from voxcue.kaldi.archives import Table
from voxcue.models.conditions import conditions, train_conditions
from voxcue.ranges import Count

Tables = Mapping[str, Table]


@dataclass(frozen=True)
class Conditions(Extractor):
    """A vector's distance from the training data, then its place among their channels."""

    vectors: Stream
    vad: Stream
    unit_length: bool = False
    """For vectors that count by their direction alone."""
    rank: Count = 64
    nuisances: Count = 3

    def train(self, data: TrainingData, folder: Path) -> None:
        speaker = {recording.id: recording.speaker for recording in data.recordings}
        if model := self.fitted(data.batches(), speaker):
            save_arrays(folder, model)

    def fitted(self, batches: Iterable[Batch | Tables], speaker: Mapping[str, object]) -> Arrays:
        found = {
            key: (*self._read(batch, key), speaker[key])
            for batch in batches
            for key in batch[self.vectors]
            if key in speaker and key in batch[self.vad]
        }
        if not found:  # as with Kaldi's features and no audio
            return {}
        vectors, seconds, speakers = map(np.array, zip(*map(found.get, sorted(found)), strict=True))
        return train_conditions(vectors, seconds, speakers, self.rank, self.nuisances)

    def extract(self, batch: Batch, model: Arrays) -> Extracted:
        for key in batch.recordings if model else ():
            yield key, self.measured(model, batch, key)

    def measured(self, model: Arrays, batch: Batch | Tables, key: str) -> Array:
        vector, seconds = self._read(batch, key)
        return conditions(model, vector[None], np.array([seconds]))[0]

    def of_rows(self, model: Arrays, vectors: Array, seconds: Array) -> Array:
        return conditions(model, self._sized(vectors), seconds)

    def _read(self, batch: Batch | Tables, key: str) -> tuple[Array, float]:
        vector = np.asarray(batch[self.vectors][key], np.float32)
        return self._sized(vector), np.maximum(np.sum(batch[self.vad][key]), 1) / FRAMES_PER_SECOND

    def _sized(self, vectors: Array) -> Array:
        return (
            vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None]
            if self.unit_length
            else vectors
        )
