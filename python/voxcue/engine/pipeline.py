"""Runs extractors. The recipe's jobs and model packs both come through here."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import Speech, cut
from voxcue.audio.recording import Recording
from voxcue.engine.settings import Settings, named, part_of, stream_of
from voxcue.errors import VoxcueError
from voxcue.extractor import Extracted, Model, Stream
from voxcue.kaldi.archives import Table, Value
from voxcue.kaldi.programs import KaldiError
from voxcue.kaldi.values import rounded
from voxcue.threads import one_thread

BATCH_SECONDS = 1200
ASSUMED_SECONDS = 120
NOT_FINITE = "its values are not finite"


@dataclass
class Outputs:
    """What one extractor made of one batch."""

    parts: dict[str, dict[str, Value]]
    skipped: dict[str, str]


@dataclass
class Pipeline:
    settings: Settings
    folder: Path
    """Holds `<stream>/model/` for each trained stream."""
    _models: dict[str, Model] = field(default_factory=dict)

    def model_folder(self, stream: str) -> Path:
        return self.folder / stream / "model"

    def model_of(self, name: str) -> Model:
        stream = stream_of(name)
        if stream not in self._models:
            self._models[stream] = self.settings.extractor(stream).load(self.model_folder(stream))
        return self._models[stream]

    def batch(
        self, stream: str, recordings: Sequence[Recording], read: Callable[[str], Table]
    ) -> InputBatch:
        """The recordings that have every input of `stream`."""
        inputs = {name: read(name) for name in named(self.settings.extractor(stream), Stream)}
        complete = {r.id: r for r in recordings if all(r.id in t for t in inputs.values())}
        return InputBatch(complete, lambda n: inputs[n] if n in inputs else read(n), self.model_of)

    def extract(
        self, stream: str, recordings: Sequence[Recording], read: Callable[[str], Table]
    ) -> Outputs:
        extractor = self.settings.extractor(stream)
        batch = self.batch(stream, [unlabelled(r, extractor.labels) for r in recordings], read)
        parts: dict[str, dict[str, Value]] = defaultdict(dict)
        missing, keeping = set(batch.recordings), self.settings.training(stream)
        for key, value in self._values(stream, batch) if missing else ():
            values = value if isinstance(value, Mapping) else {"value": value}
            if all(np.isfinite(v).all() for v in values.values() if isinstance(v, np.ndarray)):
                missing.discard(key)
                for part, item in values.items():
                    parts[part][key] = _as_stored(item, keeping.stored and keeping.compress)
            else:
                batch.skip(key, NOT_FINITE)
        reasons = {key: batch.skipped.get(key, "nothing to go on") for key in sorted(missing)}
        return Outputs(dict(parts), reasons)

    def _values(self, stream: str, batch: InputBatch) -> Extracted:
        model = self.model_of(stream)
        try:
            with one_thread():  # the model may have loaded another library
                yield from self.settings.extractor(stream).extract(batch, model)
        except KaldiError as error:
            raise VoxcueError(f"[stream.{stream}]: {error}") from None


class InMemory:
    """The streams of one batch of recordings, each computed when it is first asked for."""

    def __init__(self, pipeline: Pipeline, recordings: Sequence[Recording]) -> None:
        self._pipeline, self._recordings = pipeline, recordings
        self.outputs: dict[str, Outputs] = {}

    def __getitem__(self, name: str) -> Table:
        stream = stream_of(name)
        if stream not in self.outputs:
            self.outputs[stream] = self._pipeline.extract(
                stream, self._recordings, self.__getitem__
            )
        return self.outputs[stream].parts.get(part_of(name), {})


@dataclass
class InputBatch:
    """The `Batch` that extractors get."""

    recordings: Mapping[str, Recording]
    read: Callable[[str], Table]
    load: Callable[[str], Model]
    skipped: dict[str, str] = field(default_factory=dict)
    _tables: dict[str, Table] = field(default_factory=dict)
    _latest: dict[tuple[str, int], Array] = field(default_factory=dict)
    """Saves decoding a recording twice, to find its speech and to hear it."""

    def __getitem__(self, stream: str) -> Table:
        if stream not in self._tables:
            table = self.read(stream) if stream else {}
            self._tables[stream] = {key: table[key] for key in self.recordings if key in table}
        return self._tables[stream]

    def model_of(self, stream: str) -> Model:
        return self.load(stream)

    def speech(self, key: str, brief: bool = False) -> Speech | None:
        from voxcue.audio.speech import LEAST_SPEECH, LEAST_WORD, RATE, find_speech, why_none

        if given := self.recordings[key].speech:
            return given
        if (samples := self._source(key, RATE)) is None:
            return None
        speech = find_speech(samples, LEAST_WORD if brief else LEAST_SPEECH)
        if not speech.kept.any():
            self.skip(key, why_none(samples))
            return None
        return speech

    def audio(self, key: str, rate: int, kept: Array | None = None) -> Array | None:
        if kept is None and (speech := self.speech(key)):
            kept = speech.kept
        if kept is None or (samples := self._source(key, rate)) is None:
            return None
        return cut(samples, rate, kept > 0)

    def _source(self, key: str, rate: int) -> Array | None:
        from voxcue.audio.loading import UnreadableAudio, load_audio

        if (key, rate) not in self._latest:
            try:
                self._latest = {(key, rate): load_audio(self.recordings[key], rate)}
            except UnreadableAudio as error:
                self.skip(key, str(error))
        return self._latest.get((key, rate))

    def skip(self, key: str, reason: str) -> None:
        self.skipped[key] = " ".join(reason.split())


def split(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Batches by a hash of the id, so that one recording more or less disturbs one."""
    count = 2 ** math.ceil(math.log2(max(2, _batches_worth(recordings))))
    batches = defaultdict(list)
    for recording in recordings:
        batches[zlib.crc32(recording.id.encode()) % count].append(recording)
    return [batches[index] for index in sorted(batches)]


def deal(recordings: Sequence[Recording], jobs: int) -> list[list[Recording]]:
    """Batches of one size, as many for each job, so that all finish together."""
    count = min(jobs * math.ceil(_batches_worth(recordings) / jobs), len(recordings))
    by_length = sorted(recordings, key=lambda recording: recording.seconds or 0)
    return [by_length[first::count] for first in range(count)]


def _batches_worth(recordings: Sequence[Recording]) -> float:
    return sum(recording.seconds or ASSUMED_SECONDS for recording in recordings) / BATCH_SECONDS


def unlabelled(recording: Recording, kept: Sequence[str] = ()) -> Recording:
    """The recording without the labels that an extractor has not declared."""
    return replace(recording, labels={k: v for k, v in recording.labels.items() if k in kept})


def _as_stored(value: Value, compress: bool) -> Value:
    """In an archive's types, so that a pack sees the very numbers that the recipe stored."""
    if not isinstance(value, np.ndarray):
        return value
    is_integer_vector = value.ndim == 1 and value.dtype.kind in "iu"
    value = np.ascontiguousarray(value, np.int32 if is_integer_vector else np.float32)
    return rounded(value) if compress and value.ndim == 2 else value
