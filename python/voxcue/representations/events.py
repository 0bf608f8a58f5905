"""What the duration and prosodic weight systems share: a small GMM for each kind of event."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, TrainingData
from voxcue.models.gmm_bank import Bank, bank_arrays, bank_from_arrays, train_bank

Events = Mapping[str, Array]
"""For each kind of event, a row per occurrence."""

MOST_RECORDINGS = 2000
"""About this many are plenty for small GMMs, and their events fit in memory."""


@dataclass(frozen=True)
class EventGmms(Extractor):
    def events(self, batch: Batch, key: str, bank: Bank | None) -> Events:
        """What happens in a recording. There is no bank during training."""
        raise NotImplementedError

    def size(self, dimensions: int) -> int:
        """How many Gaussians an event gets."""
        raise NotImplementedError

    def summary(self, bank: Bank, events: Events) -> Array:
        raise NotImplementedError

    def train(self, data: TrainingData, folder: Path) -> None:
        samples = data.map(self._sample, 1 + len(data.recordings) // MOST_RECORDINGS)
        events = gathered(pair for sample in samples for pair in sample.items())
        sizes = {name: self.size(rows.shape[1]) for name, rows in events.items()}
        bank = data.run(train_bank, events, sizes)
        if not bank:
            raise VoxcueError(f"{type(self).__name__} has too little speech to train on: add more")
        save_arrays(folder, bank_arrays(bank))

    def load(self, folder: Path) -> Bank:
        return bank_from_arrays(load_arrays(folder))

    def extract(self, batch: Batch, model: Bank) -> Extracted:
        for key in batch.recordings:
            events = self.events(batch, key, model)
            if events.keys() & model.keys():
                yield key, self.summary(model, events)

    def _sample(self, batch: Batch, step: int) -> Events:
        keys = list(batch.recordings)[::step]
        return gathered(pair for key in keys for pair in self.events(batch, key, None).items())


def gathered(pairs: Iterable[tuple[str, Array]]) -> Events:
    """The rows under each name, joined."""
    pieces = defaultdict(list)
    for name, rows in pairs:
        pieces[name].append(rows)
    return {name: np.concatenate(rows) for name, rows in pieces.items()}
