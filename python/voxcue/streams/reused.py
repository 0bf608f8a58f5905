"""A Kaldi setup's own front end: its options, and what it has already computed with them.

Whatever has nothing stored, such as an augmented copy or new audio for a model pack, is computed
with those options.
"""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import ClassVar

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays
from voxcue.audio.frames import kept_rows, with_length
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, External, Extracted, Stream, TrainingData
from voxcue.kaldi.archives import Table, read_value
from voxcue.kaldi.config_files import Config, config_lines, read_config
from voxcue.kaldi.programs import Options
from voxcue.streams.audio import as_wave
from voxcue.streams.cepstra import Cepstra, SpeechDetection

log = logging.getLogger(__name__)

COPY = "options.conf"
NOT_TAKEN = {"dither", "frame-shift", "htk-compat", "subtract-mean", "channel", "min-duration"}
"""All systems count on repeatable frames, every 10 ms, with the energy in their first column."""
SAMPLE = 5
LEAST_CORRELATION = 0.98
MOST_FRAMES_APART = 5
"""Other window lengths and edge rules change the count by this much."""
LOUD = 90
"""The percentile of the energy that stands for a recording's level."""


@dataclass(frozen=True)
class SetupCepstra:
    cepstra: Cepstra
    stored: Arrays
    """If feats.scp fits: its `size`, and the `level` of its usual recording."""


@dataclass(frozen=True)
class ReusedCepstra(Cepstra):
    """Stored cepstra fit if, on a few training recordings, they are what would be computed.

    All are then brought to one level, or the energy would tell the stored from the computed.
    """

    labels: ClassVar[tuple[str, ...]] = ("feats",)

    kept: Stream = Stream("audio.kept")
    config: External = External("")
    """A file such as Kaldi's mfcc.conf. `options` come before its own."""

    def train(self, data: TrainingData, folder: Path) -> None:
        _keep_options(self.config, folder)
        batch = next(iter(data.batches()))
        if not (stored := self._stored(batch)):
            return
        cepstra = self.load(folder).cepstra
        computed = self._computed(cepstra, batch, islice(stored, SAMPLE))
        likenesses = [_likeness(stored[key], rows) for key, rows in computed.items()]
        if np.median(likenesses or 0) < LEAST_CORRELATION:
            log.warning(
                "feats.scp is not reused, as these options give other features: %s. "
                "Name the file that made it in [corpus] mfcc_config",
                " ".join(config_lines(cepstra.options).split()),
            )
            return
        log.info("feats.scp is reused for the background")
        level = np.median([_level(rows) for rows in stored.values()])
        size = next(iter(computed.values())).shape[1]
        save_arrays(folder, {"level": np.array(level), "size": np.array(size)})

    def load(self, folder: Path) -> SetupCepstra:
        config = _kept_options(folder)
        window = str(config.get("window-type", self.window))
        cepstra = Cepstra(self.audio, self.kind, {**_numbers(config), **self.options}, window)
        return SetupCepstra(cepstra, load_arrays(folder))

    def extract(self, batch: Batch, model: SetupCepstra) -> Extracted:
        if "level" not in model.stored:
            yield from self._computed(model.cepstra, batch, batch.recordings).items()
            return
        made = {k: v for k, v in self._stored(batch).items() if v.shape[1] == model.stored["size"]}
        made |= self._computed(model.cepstra, batch, [k for k in batch.recordings if k not in made])
        for key, rows in made.items():
            energy = rows[:, 0] + (model.stored["level"] - _level(rows))
            yield key, np.column_stack([energy, rows[:, 1:]])

    def _stored(self, batch: Batch) -> dict[str, Array]:
        """Setups often outlive their archives, and lost cepstra can be made again."""
        stored, faults = _read_stored(batch, "feats", 2, self.kept)
        if faults:
            log.warning("%s: not reused", faults[0])
        return stored

    def _computed(self, cepstra: Cepstra, batch: Batch, keys: Iterable[str]) -> Table:
        """At the setup's sample rate, which need not be the other streams'."""
        waves = {}
        for key in keys:
            wave = batch[self.audio][key]
            rate = round(cepstra.options.get("sample-frequency", wave.rate))
            if rate == wave.rate:
                waves[key] = wave
            elif (samples := batch.audio(key, rate, batch[self.kept][key])) is not None:
                waves[key] = as_wave(samples, rate)
        return cepstra.of(waves)


@dataclass(frozen=True)
class ReusedSpeechDetection(SpeechDetection):
    """Stored decisions are taken where a recording has them. Other sounds stay cut out."""

    labels: ClassVar[tuple[str, ...]] = ("vad",)

    kept: Stream = Stream("audio.kept")
    config: External = External("")
    """A file such as Kaldi's vad.conf. `options` come before its own."""

    def train(self, data: TrainingData, folder: Path) -> None:
        _keep_options(self.config, folder)

    def load(self, folder: Path) -> Options:
        return {**_numbers(_kept_options(folder)), **self.options}

    def extract(self, batch: Batch, model: Options) -> Extracted:
        stored, faults = _read_stored(batch, "vad", 1, self.kept)
        if faults:
            raise VoxcueError(f"{faults[0]}. Without [corpus] reuse_vad, the speech is found anew")
        cepstra = batch[self.cepstra]
        decisions = {key: with_length(own, len(cepstra[key])) for key, own in stored.items()}
        rest = {key: rows for key, rows in cepstra.items() if key not in stored}
        decisions |= replace(self, options=model).decisions(rest, batch[self.spoken])
        yield from self._with_enough(batch, decisions)


def _keep_options(config: str, folder: Path) -> None:
    """So that a model pack needs no file of the setup."""
    options = read_config(Path(config)) if config else {}
    taken = {name: value for name, value in options.items() if name not in NOT_TAKEN}
    (folder / COPY).write_text(config_lines(taken), encoding="utf-8")


def _kept_options(folder: Path) -> Config:
    """Packs of formats 1 and 2 may have none."""
    return read_config(folder / COPY) if (folder / COPY).exists() else {}


def _numbers(config: Config) -> Options:
    """Kaldi's other options name tables, which may be commands."""
    return {name: value for name, value in config.items() if not isinstance(value, str)}


def _read_stored(
    batch: Batch, label: str, axes: int, kept: str
) -> tuple[dict[str, Array], list[str]]:
    """The values with a row for about each frame, unlike those of *_no_sil; and the faults met."""
    stored, faults = {}, []
    for key, recording in batch.recordings.items():
        place = recording.labels.get(label, "")
        if not recording.effect and re.fullmatch(r"/.+:\d+", place):
            try:
                value = read_value(place)
            except (OSError, VoxcueError) as error:
                faults.append(f"{label}.scp: {key}: {error}")
                continue
            is_kept = batch[kept][key] > 0
            frames = len(value) if getattr(value, "ndim", 0) == axes else 0
            if abs(frames - len(is_kept)) > MOST_FRAMES_APART:
                faults.append(f"{label}.scp: {key} has no row for each 10 ms of its audio")
            else:
                stored[key] = kept_rows(value.astype(np.float32), is_kept)
    return stored, faults


def _level(cepstra: Array) -> float:
    return float(np.percentile(cepstra[:, 0], LOUD))


def _likeness(stored: Array, computed: Array) -> float:
    """On the louder frames, which dither does not blur, and whatever the level."""
    if stored.shape[1] != computed.shape[1]:
        return 0.0
    both = np.stack([with_length(stored, len(computed)), computed])
    loud = both[:, computed[:, 0] >= np.median(computed[:, 0])]
    return float(np.corrcoef((loud - loud.mean(axis=1, keepdims=True)).reshape(2, -1))[0, 1])
