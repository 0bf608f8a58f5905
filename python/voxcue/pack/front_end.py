"""Runs a pack's extractors and detectors over recordings, in batches and on several cores."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from voxcue.audio.recording import Recording
from voxcue.audio.sources import rereadable
from voxcue.engine.pipeline import InMemory, Outputs, Pipeline, deal
from voxcue.kaldi.archives import Table
from voxcue.pack.diariser import Diariser
from voxcue.pack.skipped import Skipped
from voxcue.pack.workers import can_fork, in_workers
from voxcue.progress import progress
from voxcue.threads import batch_cores
from voxcue.verification.sides import Describer, Side
from voxcue.verification.talkers import Talker, recording_of

VECTORS_AT_ONCE = 2000


@dataclass
class Features:
    """What was made of some recordings."""

    tables: Mapping[str, Table]
    sides: dict[str, Side]
    """Like the tables, by recording id, or where a recording has several talkers by their keys."""
    skipped: Skipped
    talkers: dict[str, list[Talker]] = field(default_factory=dict)

    def read(self, stream: str) -> list[Table]:
        """As a `Reader`."""
        return [self.tables[stream]]

    def joined(self, other: Features, keys: Mapping[str, str]) -> Features:
        """With what `other` has of these keys, each under its new name."""

        def renamed[T](table: Mapping[str, T]) -> dict[str, T]:
            return {new: table[old] for old, new in keys.items() if old in table}

        tables = {s: {**own, **renamed(other.tables[s])} for s, own in self.tables.items()}
        lost = [(recording_of(keys.get(key, key)), s, why) for key, s, why in other.skipped]
        skipped = list(dict.fromkeys(self.skipped + lost))
        return Features(tables, self.sides | renamed(other.sides), skipped, self.talkers)


@dataclass(frozen=True)
class FrontEnd:
    pipeline: Pipeline
    streams: Sequence[str]
    describer: Describer = field(default_factory=Describer)
    diariser: Diariser | None = None

    def extract(self, recordings: Sequence[Recording]) -> Features:
        if not self.pipeline.settings.needs_audio:
            return self._whole(recordings)
        recordings = [rereadable(recording) for recording in recordings]
        if not self.diariser:
            return self._whole(recordings)
        made = InMemory(self.pipeline, recordings)
        talkers, audio = self.diariser.split(recordings, made)
        whole = self._whole([r for r in recordings if len(talkers[r.id]) < 2], made.outputs)
        keys = {str(n): key for n, key in enumerate(audio)}  # Kaldi takes no key with a space
        apart = self._whole([replace(audio[key], id=n) for n, key in keys.items()])
        return replace(whole.joined(apart, keys), talkers=talkers)

    def _whole(
        self, recordings: Sequence[Recording], known: Mapping[str, Outputs] = {}
    ) -> Features:
        made = InMemory(self.pipeline, recordings)
        made.outputs.update(known)
        sides = self.describer.describe(recordings, {s: made[s] for s in self.describer.streams})
        tables = {stream: made[stream] for stream in self.streams}
        skipped = [
            (key, stream, reason)
            for stream, outputs in made.outputs.items()
            for key, reason in outputs.skipped.items()
        ]
        return Features(tables, sides, skipped)

    def batches(self, recordings: Sequence[Recording], jobs: int) -> Iterator[Features]:
        if self.pipeline.settings.needs_audio:
            batches = deal(recordings, max(jobs, 1))
        else:  # each worker would read the whole archive
            starts, jobs = range(0, len(recordings), VECTORS_AT_ONCE), 1
            batches = [list(recordings[n : n + VECTORS_AT_ONCE]) for n in starts]
        with progress(len(recordings), "recordings") as advance:
            for features, batch in zip(self.extract_each(batches, jobs), batches, strict=True):
                advance(len(batch))
                yield features

    @contextmanager
    def spooled(
        self, recordings: Sequence[Recording], jobs: int
    ) -> Iterator[tuple[Spool, Features]]:
        """The tables, on disk while the block lasts, and the rest of all batches' features."""
        with TemporaryDirectory(prefix="voxcue.") as scratch:
            spool, rest = Spool(Path(scratch)), Features({}, {}, [])
            for features in self.batches(recordings, jobs):
                spool.add(features.tables)
                rest.sides |= features.sides
                rest.skipped += features.skipped
                rest.talkers |= features.talkers
            yield spool, rest

    def extract_each(self, batches: Sequence[Sequence[Recording]], jobs: int) -> Iterator[Features]:
        if min(jobs, len(batches)) <= 1:
            for batch in batches:
                with batch_cores.set(max(jobs, 1)):
                    features = self.extract(batch)
                yield features
            return
        front_end = self if can_fork() else self._unloaded()
        yield from in_workers(front_end.extract, batches, min(jobs, len(batches)))

    def _unloaded(self) -> FrontEnd:
        """Loaded models cannot be pickled."""
        pipeline = Pipeline(self.pipeline.settings, self.pipeline.folder)
        diariser = self.diariser and replace(self.diariser, pipeline=pipeline)
        return replace(self, pipeline=pipeline, diariser=diariser)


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
