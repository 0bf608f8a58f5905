"""The audio as Kaldi's feature programs get it: one rate, one level, 16 bits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from voxcue.extractor import Batch, Extracted, Extractor
from voxcue.kaldi.archives import Wave
from voxcue.ranges import Rate

LEVEL = 1500.0
"""Root mean square, which leaves 27 dB for peaks."""
SILENCE = 1e-5
SHORTEST_SECONDS = 0.1


@dataclass(frozen=True)
class Audio(Extractor):
    rate: Rate = 8000

    def extract(self, batch: Batch, model: Any) -> Extracted:
        for key in batch.recordings:
            samples = batch.audio(key, self.rate)
            if samples is None:
                continue
            if len(samples) < SHORTEST_SECONDS * self.rate:
                batch.skip(key, f"only {len(samples) / self.rate:.3f} s long")
            elif not (level := samples.std()) > SILENCE:
                batch.skip(key, "silent")
            else:
                # Kaldi's own dither differs from run to run; this one keeps log(0) away too.
                dither = np.random.default_rng(0).integers(-1, 2, len(samples), dtype=np.int8)
                scaled = np.rint(samples * (LEVEL / level)) + dither
                yield key, Wave(self.rate, scaled.clip(-32768, 32767).astype(np.int16))
