"""The audio as Kaldi's feature programs get it: speech alone, at one rate and level, in 16 bits."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.extractor import Batch, Extracted, Extractor
from voxcue.kaldi.archives import Wave
from voxcue.ranges import Rate

LEVEL = 1500.0
"""Root mean square, which leaves 27 dB for peaks."""


@dataclass(frozen=True)
class Audio(Extractor):
    """Beside the wave, `kept` is 1 for each 10 ms of the source that the wave holds.

    `spoken` is 1 for each 10 ms of the wave that is speech, and 0 in its pauses.
    """

    rate: Rate = 8000
    brief: bool = False
    """Whether a single short word is enough."""

    def part_names(self) -> tuple[str, ...]:
        return "value", "kept", "spoken"

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key in batch.recordings:
            speech = batch.speech(key, self.brief)
            if not speech or (samples := batch.audio(key, self.rate, speech.kept)) is None:
                continue
            wave = as_wave(samples, self.rate)
            yield key, {"value": wave, "kept": speech.kept, "spoken": speech.spoken[speech.kept]}


def as_wave(samples: Array, rate: int) -> Wave:
    # Kaldi's own dither differs from run to run; this one keeps log(0) away too.
    dither = np.random.default_rng(0).integers(-1, 2, len(samples), dtype=np.int8)
    scaled = np.rint(samples * (LEVEL / samples.std())) + dither
    return Wave(rate, scaled.clip(-32768, 32767).astype(np.int16))
