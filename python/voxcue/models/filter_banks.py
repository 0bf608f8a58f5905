"""The log mel filter banks that published speaker networks were trained on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxcue.arrays import Array

PREEMPHASIS = 0.97


@dataclass(frozen=True)
class FilterBank:
    """Called with float32 samples on [-1, 1], it gives normalised frames x bands."""

    rate: int
    bands: int
    window_ms: int = 25
    shift_ms: int = 10

    def __call__(self, samples: Array) -> Array:
        raise NotImplementedError

    def _filters(self, hertz: Array) -> Array:
        """A row of weights for each band."""
        raise NotImplementedError

    @property
    def _length(self) -> int:
        return self.rate * self.window_ms // 1000

    @property
    def _fft_size(self) -> int:
        return 1 << (self._length - 1).bit_length()

    def _frames(self, samples: Array) -> Array:
        return sliding_window_view(samples, self._length)[:: self.rate * self.shift_ms // 1000]

    def _energies(self, frames: Array, window: Array) -> Array:
        padded = np.zeros((len(frames), self._fft_size), np.float32)  # NumPy's own is slower
        np.multiply(frames, window.astype(np.float32), out=padded[:, : self._length])
        spectra = np.fft.rfft(padded, norm="ortho")  # without a norm, it works in double precision
        return np.square(np.abs(spectra)) @ (self._weights * self._fft_size)

    @cached_property
    def _weights(self) -> Array:
        return self._filters(np.fft.rfftfreq(self._fft_size, 1 / self.rate)).astype(np.float32).T


@dataclass(frozen=True)
class KaldiBank(FilterBank):
    """compute-fbank-feats without dither, less each band's mean."""

    hamming: bool = False
    """Or else Kaldi's own window."""
    scale: float = 1
    """Of the samples. It tells only in bands so empty that they reach the floor."""

    def __call__(self, samples: Array) -> Array:
        logs = self.logs(samples)
        return logs - logs.mean(axis=0)

    def logs(self, samples: Array) -> Array:
        frames = self._frames(samples * np.float32(self.scale))
        frames = frames - frames.mean(axis=1, keepdims=True)
        frames[:, 1:] -= PREEMPHASIS * frames[:, :-1]
        frames[:, 0] *= 1 - PREEMPHASIS
        window = np.hamming(self._length) if self.hamming else np.hanning(self._length) ** 0.85
        return np.log(np.maximum(self._energies(frames, window), np.finfo(np.float32).eps))

    def _filters(self, hertz: Array) -> Array:
        low, high = np.log1p(np.array([20, self.rate / 2]) / 700)
        return _triangular(np.log1p(hertz / 700), np.linspace(low, high, self.bands + 2))


@dataclass(frozen=True)
class NemoBank(FilterBank):
    """Centred Hann windows and Slaney's filters. Each band gets a mean of 0 and a spread of 1."""

    def __call__(self, samples: Array) -> Array:
        emphasised = np.append(samples[:1], samples[1:] - PREEMPHASIS * samples[:-1])
        frames = self._frames(np.pad(emphasised, self._length // 2, "reflect"))
        logs = np.log(self._energies(frames, np.hanning(self._length)) + 2**-24)
        return (logs - logs.mean(axis=0)) / (logs.std(axis=0, ddof=1) + 1e-5)

    @property
    def _fft_size(self) -> int:
        return max(512, super()._fft_size)

    def _filters(self, hertz: Array) -> Array:
        step = np.log(6.4) / 27  # the scale is logarithmic above 1 kHz, which is 15 mel
        mels = np.linspace(0, 15 + np.log(self.rate / 2000) / step, self.bands + 2)
        edges = 1000 * np.where(mels < 15, mels / 15, np.exp((mels - 15) * step))
        return _triangular(hertz, edges) * (2 / (edges[2:] - edges[:-2]))[:, None]


def _triangular(places: Array, edges: Array) -> Array:
    corners = sliding_window_view(edges, 3)
    return np.array([np.interp(places, own, [0, 1, 0]) for own in corners])
