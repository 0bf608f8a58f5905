"""Runs a pack's extractors and detectors over recordings, in batches and on several cores."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import InMemory, Pipeline, split
from voxcue.kaldi.archives import Table
from voxcue.pack.skipped import Skipped
from voxcue.progress import progress
from voxcue.verification.sides import Describer, Side


@dataclass
class Features:
    """What was made of some recordings."""

    tables: Mapping[str, Table]
    sides: dict[str, Side]
    skipped: Skipped

    def read(self, stream: str) -> list[Table]:
        """As a `Reader`."""
        return [self.tables[stream]]


@dataclass(frozen=True)
class FrontEnd:
    pipeline: Pipeline
    streams: Sequence[str]
    describer: Describer = field(default_factory=Describer)

    def extract(self, recordings: Sequence[Recording]) -> Features:
        made = InMemory(self.pipeline, recordings)
        sides = self.describer.describe(recordings, {s: made[s] for s in self.describer.streams})
        tables = {stream: made[stream] for stream in self.streams}
        skipped = [
            (key, stream, reason)
            for stream, outputs in made.outputs.items()
            for key, reason in outputs.skipped.items()
        ]
        return Features(tables, sides, skipped)

    def batches(self, recordings: Sequence[Recording], jobs: int) -> Iterator[Features]:
        batches = split(recordings, fewest=jobs)
        with progress(len(recordings), "recordings") as advance:
            for features, batch in zip(self._extracted(batches, jobs), batches, strict=True):
                advance(len(batch))
                yield features

    def _extracted(self, batches: Sequence[Sequence[Recording]], jobs: int) -> Iterator[Features]:
        if min(jobs, len(batches)) <= 1:
            yield from map(self.extract, batches)
            return
        pool = ProcessPoolExecutor(min(jobs, len(batches)), initializer=_adopt, initargs=(self,))
        try:
            yield from pool.map(_extract, batches)
        finally:
            pool.shutdown(cancel_futures=True)


_front_end: list[FrontEnd] = []
"""A worker's own, so that it loads each model once."""


def _adopt(front_end: FrontEnd) -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    _front_end.append(front_end)


def _extract(recordings: Sequence[Recording]) -> Features:
    return _front_end[0].extract(recordings)


@dataclass
class Spool:
    """A `Reader` that keeps batches in a scratch folder, so that memory holds one at a time."""

    folder: Path
    _files: dict[str, list[Path]] = field(default_factory=dict)

    def add(self, tables: Mapping[str, Table]) -> None:
        for stream, table in tables.items():
            path = self.folder / str(sum(map(len, self._files.values())))
            path.write_bytes(pickle.dumps(table))
            self._files.setdefault(stream, []).append(path)

    def __call__(self, stream: str) -> Iterator[Table]:
        return (pickle.loads(path.read_bytes()) for path in self._files.get(stream, ()))
