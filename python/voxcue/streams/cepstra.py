"""Kaldi's cepstra and speech detection, then deltas and normalisation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND, with_length
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Model, Stream
from voxcue.kaldi.archives import Table
from voxcue.kaldi.programs import Options, flags, kaldi_scratch
from voxcue.models.deltas import normalised, with_deltas
from voxcue.ranges import CountOrZero, NonNegative

CepstraKind = Literal["mfcc", "plp", "fbank"]


@dataclass(frozen=True)
class Cepstra(Extractor):
    audio: Stream
    kind: CepstraKind = "mfcc"
    options: Options = field(default_factory=dict)
    window: str = "povey"
    """Kaldi's --window-type."""

    def kaldi_program(self) -> str:
        return f"compute-{self.kind}-feats"

    def extract(self, batch: Batch, model: Model) -> Extracted:
        yield from self.of(batch[self.audio]).items()

    def of(self, waves: Table) -> Table:
        if not waves:
            return {}
        rate = next(iter(waves.values())).rate
        options = {"sample-frequency": rate, "dither": 0, **self.options}
        may_resample = options.get("allow-downsample") or options.get("allow-upsample")
        if options["sample-frequency"] != rate and not may_resample:
            raise VoxcueError(
                f"{self.audio} is at {rate} Hz, and sample-frequency says otherwise: "
                "leave that option out, and set `rate` in [stream.audio]"
            )
        with kaldi_scratch() as kaldi:
            shape = f"--window-type={self.window}"
            return kaldi.filter(self.kaldi_program(), waves, shape, *flags(options))


@dataclass(frozen=True)
class SpeechDetection(Extractor):
    """1 for each frame that is `spoken`, and has energy enough in the cepstra's first column."""

    cepstra: Stream
    spoken: Stream = Stream("")
    least_seconds: NonNegative = 0.5
    options: Options = field(default_factory=dict)

    def kaldi_program(self) -> str:
        return "compute-vad"

    def extract(self, batch: Batch, model: Model) -> Extracted:
        yield from self._with_enough(batch, self.decisions(batch[self.cepstra], batch[self.spoken]))

    def decisions(self, cepstra: Table, spoken: Table) -> dict[str, Array]:
        with kaldi_scratch() as kaldi:
            decisions = kaldi.filter("compute-vad", cepstra, *flags(self.options))
        for key, is_spoken in spoken.items():
            if key in decisions:
                middles = np.arange(len(decisions[key])) + 1  # of frames of 25 ms
                decisions[key] *= is_spoken.take(middles, mode="clip")
        return decisions

    def _with_enough(self, batch: Batch, decisions: Mapping[str, Array]) -> Extracted:
        for key, is_speech in decisions.items():
            seconds = is_speech.sum() / FRAMES_PER_SECOND
            if seconds < self.least_seconds:
                batch.skip(key, f"only {seconds:.2f} s of speech")
            else:
                yield key, is_speech


@dataclass(frozen=True)
class Frames(Extractor):
    """Cepstra with deltas, normalised over each recording's speech."""

    cepstra: Stream
    vad: Stream
    coefficients: CountOrZero = 0
    """How many to keep; 0 for all."""
    deltas: CountOrZero = 2
    normalise_variance: bool = True
    speech_only: bool = True

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, cepstra in batch[self.cepstra].items():
            is_speech = batch[self.vad][key] > 0
            if is_speech.any():
                kept = with_length(cepstra[:, : self.coefficients or None], len(is_speech))
                frames = with_deltas(kept, self.deltas)
                speech = frames[is_speech]
                wanted = speech if self.speech_only else frames
                yield key, normalised(wanted, speech, self.normalise_variance)
