"""Runs a pack's extractors and detectors over recordings, in batches and on several cores."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from voxcue.corpus.recording import Recording
from voxcue.kaldi.archives import Table
from voxcue.pipeline import InMemory, Pipeline, split
from voxcue.tasks.classification import Detector
from voxcue.tasks.sides import SPEECH, Side, describe


@dataclass
class Heard:
    """What was made of some recordings."""

    tables: Mapping[str, Table]
    sides: dict[str, Side]
    skipped: list[tuple[str, str, str]]
    """Id, stream and reason."""


@dataclass(frozen=True)
class Listener:
    pipeline: Pipeline
    streams: Sequence[str]
    detectors: Mapping[str, Detector] = field(default_factory=dict)
    given: Sequence[str] = ()
    """Traits to take from labels, where there are any."""

    def hear(self, recordings: Sequence[Recording]) -> Heard:
        made = InMemory(self.pipeline, recordings)
        for_sides = [SPEECH, *(s for each in self.detectors.values() for s in each.streams)]
        sides = describe(recordings, self.detectors, {s: made[s] for s in for_sides}, self.given)
        tables = {stream: made[stream] for stream in self.streams}
        skipped = [
            (key, stream, reason)
            for stream, outputs in made.outputs.items()
            for key, reason in outputs.skipped.items()
        ]
        return Heard(tables, sides, skipped)

    def batches(self, recordings: Sequence[Recording], jobs: int) -> Iterator[Heard]:
        batches = split(recordings, fewest=jobs)
        if min(jobs, len(batches)) <= 1:
            yield from map(self.hear, batches)
            return
        pool = ProcessPoolExecutor(min(jobs, len(batches)), initializer=_adopt, initargs=(self,))
        try:
            yield from pool.map(_hear, batches)
        finally:
            pool.shutdown(cancel_futures=True)


_listener: list[Listener] = []
"""A worker's own, so that it loads each model once."""


def _adopt(listener: Listener) -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    _listener.append(listener)


def _hear(recordings: Sequence[Recording]) -> Heard:
    return _listener[0].hear(recordings)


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
