"""Cepstra and speech decisions that a Kaldi setup has already computed, where they fit.

Whatever has none, such as an augmented copy or new audio for a model pack, is computed as usual.
"""

import logging
import re
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import ClassVar, cast

import numpy as np

from voxcue.arrays import Array, Arrays, save_arrays
from voxcue.audio.frames import kept_rows
from voxcue.engine.pipeline import InputBatch
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Stream, TrainingData
from voxcue.kaldi.archives import read_value
from voxcue.streams.cepstra import Cepstra, SpeechDetection

log = logging.getLogger(__name__)

SAMPLE = 5
LEAST_CORRELATION = 0.98
MOST_FRAMES_APART = 3
"""Other window lengths and edge rules change the count by this much."""


@dataclass(frozen=True)
class ReusedCepstra(Cepstra):
    """Stored cepstra fit if, on a few training recordings, they are what `options` would give."""

    labels: ClassVar[tuple[str, ...]] = ("feats",)

    kept: Stream = Stream("audio.kept")

    def train(self, data: TrainingData, folder: Path) -> None:
        batch = next(iter(data.batches()))
        stored = dict(islice(_stored(batch, "feats", 2, self.kept).items(), SAMPLE))
        computed = super().extract(_only(batch, stored), {}) if stored else ()
        fits = bool(stored) and all(_agree(stored[key], cepstra) for key, cepstra in computed)
        if stored and not fits:
            log.warning("feats.scp was made with other options than %s: not reused", self.options)
        save_arrays(folder, {"fits": np.array([fits])})

    def extract(self, batch: Batch, model: Arrays) -> Extracted:
        stored = _stored(batch, "feats", 2, self.kept) if model["fits"][0] else {}
        yield from stored.items()
        if rest := set(batch.recordings) - set(stored):
            yield from super().extract(_only(batch, rest), model)


@dataclass(frozen=True)
class ReusedSpeechDetection(SpeechDetection):
    """Stored decisions fit if there is about one for each frame. Other sounds stay cut out."""

    labels: ClassVar[tuple[str, ...]] = ("vad",)

    kept: Stream = Stream("audio.kept")

    def extract(self, batch: Batch, model: object) -> Extracted:
        fitting = {}
        for key, is_speech in _stored(batch, "vad", 1, self.kept).items():
            frames = len(batch[self.cepstra][key])
            if abs(len(is_speech) - frames) <= MOST_FRAMES_APART:
                fitting[key] = np.pad(is_speech, (0, MOST_FRAMES_APART))[:frames]
        yield from self._with_enough(batch, fitting)
        if rest := set(batch.recordings) - set(fitting):
            yield from super().extract(_only(batch, rest), model)


def _stored(batch: Batch, label: str, axes: int, kept: str) -> dict[str, Array]:
    """Setups often outlive their archives. Lost cepstra can be made again, but not decisions."""
    stored, faults = {}, []
    for key, recording in batch.recordings.items():
        place = recording.labels.get(label, "")
        if not recording.effect and re.fullmatch(r"/.+:\d+", place):
            try:
                value = read_value(place)
            except (OSError, VoxcueError) as error:
                faults.append(f"{label}.scp: {key}: {error}")
                continue
            if getattr(value, "ndim", 0) == axes:
                stored[key] = kept_rows(value.astype(np.float32), batch[kept][key] > 0)
    if faults and label == "vad":
        raise VoxcueError(f"{faults[0]}. Without vad.scp, voxcue finds the speech itself")
    if faults:
        log.warning("%s: not reused", faults[0])
    return stored


def _only(batch: Batch, keys: Container[str]) -> Batch:
    recordings = {key: recording for key, recording in batch.recordings.items() if key in keys}
    return replace(cast(InputBatch, batch), recordings=recordings, _tables={})


def _agree(stored: Array, computed: Array) -> bool:
    """The level of the audio shifts the first coefficient, and dither blurs them all."""
    if stored.shape != computed.shape:
        return False
    centred = [(cepstra - cepstra.mean(axis=0)).ravel() for cepstra in (stored, computed)]
    return bool(np.corrcoef(centred)[0, 1] >= LEAST_CORRELATION)
