"""In place of speech detection, where there are vectors and no audio."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.extractor import Batch, Extracted, Extractor

UNKNOWN_SECONDS = 60.0


@dataclass(frozen=True)
class StatedLength(Extractor):
    """One number, a recording's frames. Where none is stated, it is taken to be of usual length."""

    def fitted(self, seconds: Array) -> Arrays:
        return {
            "usual": np.median(
                seconds[seconds > 0] if seconds.any() else [UNKNOWN_SECONDS], keepdims=True
            )
        }

    def filled(self, model: Arrays, seconds: Array) -> Array:
        return np.where(seconds > 0, seconds, model["usual"])

    def extract(self, batch: Batch, model: Arrays) -> Extracted:
        stated = np.array([recording.seconds or 0 for recording in batch.recordings.values()])
        frames = self.filled(model, stated)[:, None] * FRAMES_PER_SECOND
        return zip(batch.recordings, frames, strict=True)
