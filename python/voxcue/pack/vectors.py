"""A system's vector of each recording, as it was extracted or as its back end compensates it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError
from voxcue.models.scaling import as_vectors
from voxcue.pack.front_end import Features, FrontEnd
from voxcue.pack.skipped import Skipped, mention
from voxcue.verification.grid import Grid


@dataclass(frozen=True)
class Embedder:
    grid: Grid
    front_end: FrontEnd
    compensated: bool

    def vectors(self, recordings: Sequence[Recording], jobs: int) -> Iterator[tuple[str, Array]]:
        """By id, in any order. A system with a representation for each gender joins the two."""
        skipped: Skipped = []
        owners, count = sorted(self.grid.system.streams), 0
        for features in self.front_end.batches(recordings, jobs):
            skipped += features.skipped
            for key, own in self._by_owner(features).items():
                if len(own) == len(owners):
                    count += 1
                    yield key, np.concatenate([own[owner].ravel() for owner in owners])
        mention(skipped)
        if not count:
            raise VoxcueError(f"no recording has a vector of {self.grid.system.name}: give speech")

    def matrix(self, recordings: Sequence[Recording], jobs: int) -> Array:
        found = dict(self.vectors(recordings, jobs))
        none = np.full_like(next(iter(found.values())), np.nan)
        return np.stack([found.get(recording.id, none) for recording in recordings])

    def _by_owner(self, features: Features) -> Mapping[str, Arrays]:
        if self.compensated:
            return self.grid.compensated(features.read, features.sides.keys())
        found: dict[str, dict[str, Array]] = {key: {} for key in features.sides}
        for owner, stream in self.grid.system.streams.items():
            for key, value in features.tables[stream].items():
                if isinstance(value, str):
                    raise VoxcueError(f"{stream} is text: ask for the compensated vectors")
                found[key][owner] = as_vectors(self.grid.models[owner], [value])
        return found
