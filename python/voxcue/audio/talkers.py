"""Whether a file's channels hold one talker, and which of them holds that talker best."""

from dataclasses import dataclass

import numpy as np
import soxr

from voxcue.arrays import Array
from voxcue.audio import speech

SAME_SIGNAL = 0.98
"""The correlation from which channels are copies."""
FRAME_SECONDS = 0.032
BAND = slice(8, 109)
"""250 to 3400 Hz, which every microphone and line passes."""
MOST_DELAY_FRAMES = 32
SAME_VOICE = 0.2
"""The correlation of harmonics from which two channels have heard the same speech."""
TURN_FRAMES = 24
MOST_SWING_DB = 14
"""Of the balance between two microphones. It swings further when their talkers take turns."""


def only_talker(channels: Array, rate: int) -> int | None:
    """The column to use, or None if different people speak on different ones."""
    if channels.shape[1] == 1 or len(channels) < rate / 2 or _are_copies(channels):
        return 0
    heard = {
        track: _Spectra.of(samples, rate)
        for track, samples in enumerate(channels.T)
        if _has_speech(samples, rate)
    }
    if not heard:
        return 0
    best = max(heard, key=lambda track: heard[track].clarity)
    others = (spectra for track, spectra in heard.items() if track != best)
    return best if all(map(heard[best].has_the_talker_of, others)) else None


def _are_copies(channels: Array) -> bool:
    products = channels.T @ channels
    norms = np.sqrt(products.diagonal())
    return bool(norms[0] and (np.abs(products[0]) >= SAME_SIGNAL * norms[0] * norms).all())


def _has_speech(samples: Array, rate: int) -> bool:
    return bool(speech.find_speech(soxr.resample(samples, rate, speech.RATE)).kept.any())


@dataclass(frozen=True)
class _Spectra:
    power: Array
    """Of each frame."""
    harmonics: Array
    """Each frame's fine structure, which gain, polarity and a room leave much as it is."""

    @classmethod
    def of(cls, samples: Array, rate: int) -> _Spectra:
        size = round(FRAME_SECONDS * rate)
        frames = samples[: len(samples) // size * size].reshape(-1, size)
        window = np.hanning(size).astype(np.float32)
        parts = np.array_split(frames, len(frames) // 4096 + 1)
        spectra = np.concatenate([np.abs(np.fft.rfft(part * window)[:, BAND]) for part in parts])
        compressed = np.sqrt(spectra)
        ripple = compressed[:, 2:] - compressed[:, :-2]
        ripple -= ripple.mean(axis=0)
        return cls(np.square(spectra).sum(axis=1) + 1e-20, ripple / (np.linalg.norm(ripple) or 1))

    @property
    def clarity(self) -> float:
        """Speech over background, as a ratio of powers."""
        quiet, loud = np.quantile(self.power, [0.1, 0.99])
        return float(loud / quiet)

    def has_the_talker_of(self, other: _Spectra) -> bool:
        reach = min(MOST_DELAY_FRAMES, len(self.power) // 4)
        likeness, delay = max(
            (float(np.vdot(*_aligned(self.harmonics, other.harmonics, delay))), delay)
            for delay in range(-reach, reach + 1)
        )
        return likeness > SAME_VOICE and _swing(self.power, other.power, delay) < MOST_SWING_DB


def _aligned(one: Array, other: Array, delay: int) -> tuple[Array, Array]:
    count = len(one) - abs(delay)
    return one[max(-delay, 0) :][:count], other[max(delay, 0) :][:count]


def _swing(one: Array, other: Array, delay: int) -> float:
    """The range of the difference in level, over the stretches where either channel is loud."""
    levels = np.array([_level(power) for power in _aligned(one, other, delay)])
    balance = (levels[0] - levels[1])[levels.max(axis=0) > -8]
    return float(np.ptp(np.quantile(balance, [0.02, 0.98])))


def _level(power: Array) -> Array:
    """Decibels under the loudest stretches, without the background."""
    smooth = np.convolve(power, np.ones(TURN_FRAMES) / TURN_FRAMES, "same")
    speech = np.maximum(smooth - np.quantile(power, 0.1), 0) + 1e-20
    return 10 * np.log10(np.maximum(speech / np.quantile(speech, 0.98), 1e-4))
