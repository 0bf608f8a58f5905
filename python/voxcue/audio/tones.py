"""Beeps, rings and key tones. In or next to speech, Silero takes them for part of it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxcue.arrays import Array
from voxcue.audio.frames import runs, widened

WINDOW = 512
LOWEST_BIN = 16
"""250 Hz. Below lie mains hum and a voice's fundamental."""
LONG, SHORT = 8, 4
STEADY, PURE = 0.99, 0.9995
"""How alike a tone's spectra are, LONG frames apart for as long, or else SHORT frames apart."""
SPECTRA_AT_ONCE = 1 << 12
FAINTEST = 1e-3
"""Of the loud frames' power: a whistle under a whole recording is all that its pauses hold."""


def tone_frames(frames: Array) -> Array:
    """For rows of 10 ms at 8 kHz, whether each is in a tone. A voice does not hold as still."""
    far, near = _likeness(frames, lags=(LONG, SHORT))
    steady = near > PURE
    for first, last in runs(far > STEADY):
        steady[first:last] |= last - first >= LONG
    power = np.einsum("ij,ij->i", frames, frames)
    return widened(steady & (power > FAINTEST * np.percentile(power, 90)), LONG)


def _likeness(frames: Array, lags: tuple[int, ...]) -> Array:
    """By lag and frame, the cosine between the spectra that lie so far apart, around the frame."""
    padded = np.pad(frames.ravel(), WINDOW // 2)
    windows = sliding_window_view(padded, WINDOW)[:: 2 * frames.shape[1]]  # every other frame
    taper = np.hanning(WINDOW).astype(np.float32)
    likeness = np.zeros((len(lags), len(windows)), np.float32)
    for first in range(0, len(windows), SPECTRA_AT_ONCE):
        block = windows[first : first + SPECTRA_AT_ONCE + max(lags) // 2]
        spectra = np.abs(np.fft.rfft(block * taper, norm="ortho"))[:, LOWEST_BIN:]
        spectra /= np.linalg.norm(spectra, axis=1, keepdims=True) + 1e-20
        for row, lag in zip(likeness, lags, strict=True):
            cosines = np.einsum("ij,ij->i", spectra[lag // 2 :], spectra[: -lag // 2])
            row[first + lag // 4 :][: len(cosines)] = cosines
    return likeness.repeat(2, axis=1)[:, : len(frames)]
