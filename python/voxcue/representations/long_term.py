"""What normalised cepstra hide: the channel's colour, its smearing in time, and the pitch."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.kaldi.archives import Wave

LAGS = (1, 2, 4, 8, 16)
"""In frames. A room's echoes damp the quick changes, and slow the falls more than the rises."""
PERCENTILES = (2, 10, 25, 50, 75, 90, 98)
MOST_SPECTRA = 600
WINDOW_SECONDS = 0.064
BANDS = 32
PITCHES = np.geomspace(65, 340, 21)


@dataclass(frozen=True)
class LongTermStatistics(Extractor):
    audio: Stream
    cepstra: Stream
    """Raw, with the energy in the first column."""
    vad: Stream

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, wave in batch[self.audio].items():
            cepstra, speech = batch[self.cepstra][key], np.flatnonzero(batch[self.vad][key])
            spectra = _spectra(wave, speech[:: len(speech) // MOST_SPECTRA + 1])
            parts = [*_modulation(cepstra, speech), *_colour(spectra), _pitch(spectra, wave.rate)]
            yield key, np.concatenate(parts)


def _modulation(cepstra: Array, speech: Array) -> list[Array]:
    spoken = cepstra[speech]

    def changes(lag: int) -> Array:
        return cepstra[np.minimum(speech + lag, len(cepstra) - 1)] - spoken

    parts = [spoken.mean(axis=0), np.log(spoken.std(axis=0) + 1e-3)]
    parts.append(np.percentile(cepstra[:, 0], PERCENTILES))
    for lag in LAGS:
        moved = changes(lag)
        parts += [np.log(moved.std(axis=0) + 1e-3), np.percentile(moved[:, 0], PERCENTILES)]
    return [*parts, _correlations(spoken), _correlations(changes(3))]


def _correlations(frames: Array) -> Array:
    """They follow the vocal tract's length, and no fixed filter alters them."""
    standard = (frames - frames.mean(axis=0)) / (frames.std(axis=0) + 1e-3)
    return (standard.T @ standard)[np.triu_indices(frames.shape[1], 1)] / len(frames)


def _spectra(wave: Wave, frames: Array) -> Array:
    """Magnitudes, from windows long enough to part a low voice's harmonics."""
    length = round(WINDOW_SECONDS * wave.rate)
    windows = sliding_window_view(wave.samples, length)
    starts = np.minimum(frames * wave.rate // FRAMES_PER_SECOND, len(windows) - 1)
    return np.abs(np.fft.rfft(windows[starts] * np.hanning(length).astype(np.float32))) + 1


def _colour(spectra: Array) -> list[Array]:
    """Each band's floor, middle and top."""
    edges = np.linspace(0, spectra.shape[1], BANDS, endpoint=False).astype(int)
    return list(np.percentile(np.log(np.add.reduceat(spectra, edges, axis=1)), (5, 50, 95), axis=0))


def _pitch(spectra: Array, rate: int) -> Array:
    """The cumulative shares of the frames' strongest periods; no fundamental is needed."""
    correlations = np.fft.irfft(spectra / np.sqrt(spectra.mean(axis=0)))
    lags = np.arange(int(rate / PITCHES[-1]) + 1, int(rate / PITCHES[0]))
    candidates = correlations[:, lags] / correlations[:, :1]
    strengths = candidates.max(axis=1) ** 2
    shares, _ = np.histogram(rate / lags[candidates.argmax(axis=1)], PITCHES, weights=strengths)
    return np.cumsum(shares)[:-1] / (shares.sum() + 1e-9)
