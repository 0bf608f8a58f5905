"""A data directory that has vectors in place of audio. They are read where they lie, in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.corpus.keyed import Strings, numbered, strings
from voxcue.corpus.sampling import AT_A_TIME
from voxcue.corpus.without_audio import Labels, turns
from voxcue.errors import VoxcueError
from voxcue.kaldi.index import Index
from voxcue.kaldi.vectors import INDEX, as_vector
from voxcue.threads import in_threads

Sample = tuple[list[Recording], dict[str, Array]]

VECTORS_AT_ONCE = 2048


@dataclass(frozen=True)
class VectorSet:
    """Rows are those of its index."""

    folder: Path
    _samples: dict[int, Sample] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def index(self) -> Index:
        return Index.read(self.folder / INDEX)

    @cached_property
    def labels(self) -> Labels:
        return Labels((self.folder,))

    @cached_property
    def keys(self) -> Strings:
        return strings(self.index.ids)

    @cached_property
    def speakers(self) -> Array:
        return numbered(self.labels.speakers.of(self.keys))[1]

    @cached_property
    def seconds(self) -> Array:
        return self.labels.seconds(self.keys)

    @cached_property
    def size(self) -> int:
        return self.index.take(np.zeros(1, int), as_vector).shape[1]

    @cached_property
    def inputs(self) -> object:
        """Archives are known by size and time, as audio is."""
        states = (path.stat() for path in self.index.archives)
        return [self.folder, [(state.st_size, state.st_mtime_ns) for state in states]]

    def read(self, rows: Array) -> tuple[Array, Array]:
        """Those of these rows whose vector is finite and not zero, and their vectors."""
        vectors = self.index.take(rows, as_vector)
        if vectors.shape[1] != self.size:
            raise VoxcueError(
                f"{self.index.ids[rows[0]]} has {vectors.shape[1]} dimensions and "
                f"{self.index.ids[0]} has {self.size}: give vectors from one model"
            )
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.vecdot(vectors, vectors)
        usable = np.isfinite(squares) & (squares > 0)
        return (rows, vectors) if usable.all() else (rows[usable], vectors[usable])

    def map[T](self, function: Callable[[Array, Array], T]) -> Iterator[T]:
        """On each batch's rows and vectors, a speaker's together. The results' order is fixed."""

        def called(rows: Array) -> list[T]:
            rows, vectors = self.read(rows)
            return [function(rows, vectors)] if len(rows) else []

        order = np.argsort(self.speakers, kind="stable")
        batches = np.split(order, range(VECTORS_AT_ONCE, len(order), VECTORS_AT_ONCE))
        for results in in_threads(called, batches):
            yield from results

    def sample(self, most: int) -> Sample:
        """A few of each speaker in turn, and their vectors."""
        if most not in self._samples:
            rows, vectors = self.read(np.sort(self._in_turns[:most]))
            recordings = self.labels.recordings(self.keys.take(rows))
            self._samples[most] = (
                recordings,
                dict(zip((r.id for r in recordings), vectors, strict=True)),
            )
        return self._samples[most]

    @cached_property
    def _in_turns(self) -> Array:
        lots = np.random.default_rng(0).permutation(self.speakers.max() + 1)
        own = turns(self.speakers)
        rounds = own // AT_A_TIME * len(lots) + lots[self.speakers]
        return np.argsort(rounds * AT_A_TIME + own % AT_A_TIME)
