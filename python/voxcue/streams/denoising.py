"""Wiener filtering. Noise is measured in the recording itself, so no channel label is needed."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.kaldi.archives import Wave
from voxcue.ranges import Share

HOP_SECONDS = 0.016
BLOCK_SECONDS = 60
"""The noise is taken to be steady for this long."""
QUIET_SHARE = 0.1


@dataclass(frozen=True)
class Wiener(Extractor):
    audio: Stream
    least_gain: Share = 0.3
    """Deeper cuts hurt speech more than they help. 1 switches the filter off."""

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, (rate, samples) in batch[self.audio].items():
            hop = round(HOP_SECONDS * rate)
            blocks = np.array_split(samples, max(1, len(samples) // (BLOCK_SECONDS * rate)))
            cleaned = [_as_samples(wiener(block, hop, self.least_gain)) for block in blocks]
            yield key, Wave(rate, np.concatenate(cleaned))


def _as_samples(signal: Array) -> Array:
    """With fresh dither: filtering can leave exact zeros, of which PLP makes NaN."""
    dither = np.random.default_rng(0).integers(-1, 2, len(signal), dtype=np.int8)
    return (np.rint(signal) + dither).clip(-32768, 32767).astype(np.int16)


def wiener(samples: Array, hop: int, least_gain: float) -> Array:
    """Scale each bin of the short-time spectrum by the share of its power that is not noise."""
    # A sine window, applied twice at half overlap, sums to one.
    window = np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
    halves = np.pad(samples, (hop, hop + -len(samples) % hop)).reshape(-1, hop)
    spectra = np.fft.rfft(np.hstack([halves[:-1], halves[1:]]) * window)

    power = spectra.real**2 + spectra.imag**2
    loudness = power.sum(axis=1)
    noise = power[loudness <= np.quantile(loudness, QUIET_SHARE)].mean(axis=0)
    # Smoothing over time keeps single noisy bins from ringing out as tones.
    power[1:-1] = (power[:-2] + 2 * power[1:-1] + power[2:]) / 4
    gains = np.maximum(1 - noise / (power + 1e-6), least_gain)

    frames = np.fft.irfft(spectra * gains) * window
    return (frames[:-1, hop:] + frames[1:, :hop]).ravel()[: len(samples)]
