"""Made-up speech: random syllables of a buzz with resonances, of hiss, and of silence."""

import numpy as np

from voxcue.arrays import Array

FORMANTS = np.array([[300, 850], [850, 2300], [2200, 3200], [3300, 4200], [4200, 6000]])
"""The range of each, in hertz."""
SYLLABLE = 0.125
"""Seconds."""


def babble(seconds: int, pitch: float, noise: float, band: float, rate: int) -> Array:
    """`noise` is the background's amplitude against the voice's, and `band` ends in hertz."""
    random = np.random.default_rng(round(pitch))
    time = np.arange(seconds * rate) / rate
    knots = np.arange(0, seconds + SYLLABLE, SYLLABLE)

    def gliding(values: Array) -> Array:
        return np.interp(time, knots, values)

    def gate(share: float) -> Array:
        return gliding(random.uniform(size=len(knots)) < share) ** 4

    pitches = pitch * gliding(random.uniform(0.8, 1.25, len(knots)))
    since_pulse = np.cumsum(pitches / rate) % 1 / pitches
    voice = np.zeros(len(time))
    for number, (low, high) in enumerate(FORMANTS):
        hertz = gliding(random.uniform(low, high, len(knots)))
        voice += np.exp(-300 * since_pulse - number) * np.sin(2 * np.pi * hertz * since_pulse)
    hiss = np.diff(random.normal(size=len(time) + 1))
    sound = gate(0.6) * voice / voice.std() + 0.2 * gate(0.2) * hiss
    spectrum = np.fft.rfft(sound + noise * random.normal(size=len(time)))
    return np.fft.irfft(spectrum[: round(band * seconds) + 1], len(time)).astype(np.float32)
