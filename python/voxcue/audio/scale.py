"""Samples of any type, layout and scale, as float32 around 0 with full scale at 1."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.damage import DamagedFile

FULL_SCALES = (1, 2**15, 2**23, 2**31)
HEADROOM = 8
"""How far over full scale floats may go before they count as being of the next scale."""
SLIGHT_OFFSET = 0.05
"""Of the standard deviation. Any stretch of sound has some mean, which does no harm."""


@dataclass(frozen=True)
class Samples:
    """Audio in memory, read like a decoder's `Sound`."""

    rate: int
    columns: Array

    @classmethod
    def of(cls, rate: int, samples: Array) -> Samples:
        if samples.dtype.kind not in "iuf" or samples.ndim == 0 or samples.squeeze().ndim > 2:
            raise DamagedFile("its samples are not a row or a matrix of real numbers")
        if samples.size == 0:
            raise DamagedFile("it holds no samples")
        columns = np.atleast_2d(samples.squeeze()).astype(np.float32)
        if samples.dtype.kind != "f" and samples.itemsize <= 2:  # wider ones may hold any scale
            columns /= 2 ** (8 * samples.itemsize - 1)
            columns -= samples.dtype.kind == "u"
        return cls(rate, columns.T if columns.shape[1] > columns.shape[0] else columns)

    @property
    def recorded_rate(self) -> int:
        return self.rate

    @property
    def frames(self) -> int:
        return len(self.columns)

    def blocks(self, first: int, last: int | None) -> Iterator[Array]:
        if first < self.frames:
            yield self.columns[first:last]


def centred(blocks: Iterator[Array]) -> Iterator[Array]:
    """Without the DC offset of the first block, which a resampler would turn into clicks."""
    offsets = None
    for block in blocks:
        if not np.isfinite(block).all():
            raise DamagedFile("some of its samples are not numbers")
        if offsets is None:
            offsets = np.array([_offset(channel) for channel in block.T], np.float32)
        yield block - offsets if offsets.any() else block


def at_unit_scale(samples: Array) -> Array:
    """Floats often hold integers' values. A rare spike or overshoot does not set the scale."""
    if max(samples.max(initial=0), -samples.min(initial=0)) <= 1:
        return samples
    peak = float(np.quantile(np.abs(samples), 0.9999, overwrite_input=True))
    scale = next((full for full in FULL_SCALES if peak <= HEADROOM * full), peak)
    return samples / np.float32(max(scale, peak))


def _offset(samples: Array) -> float:
    mean = float(samples.mean())
    return mean if abs(mean) > SLIGHT_OFFSET * samples.std() else 0.0
