"""The mean over frames of every monomial up to degree 3."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from voxcue.arrays import Array, namespace, to_device, to_numpy
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.ranges import CountOrZero

BLOCK = 4096


@dataclass(frozen=True)
class Polynomial(Extractor):
    accelerated: ClassVar[bool] = True

    frames: Stream
    dimensions: CountOrZero = 0
    """How many of the frames' first dimensions to expand; 0 for all."""

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, frames in batch[self.frames].items():
            yield key, monomial_means(frames[:, : self.dimensions or None])


def monomial_means(frames: Array) -> Array:
    """With a 1 put before each frame, they are its products x_i x_j x_k for i <= j <= k.

    Each i is one matrix product, so the expansion of a frame is never written out.
    """
    extended = np.vstack([np.ones(len(frames), np.float32), frames.T])
    size = len(extended)
    sums = to_device(np.zeros((size, size, size), np.float32))
    xp = namespace(sums)
    for start in range(0, len(frames), BLOCK):
        block = to_device(np.ascontiguousarray(extended[:, start : start + BLOCK]))
        for first in range(size):
            rest = block[first:]
            sums[first, first:, first:] += xp.matmul(rest * block[first], rest.T)
    return to_numpy(sums)[_ascending(size)][1:] / len(frames)


@cache
def _ascending(size: int) -> Array:
    first, second, third = np.ogrid[:size, :size, :size]
    return (first <= second) & (second <= third)
