"""Silero's voice activity detector, run so that other sounds do not mislead it.

The network has a long memory. After music or noise it can stay deaf for many seconds, and after
speech it takes music for more of it. So wherever the two meet, it is started afresh.

Lengths are in frames of 10 ms.
"""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND, runs, widened
from voxcue.audio.silero_file import silero_file

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

RATE = 16000
STEP, CONTEXT = 512, 64
"""The network gives a probability for each step of samples, and sees those before it too."""
STEPS_AT_ONCE = 512
STATE_SIZE = 128

POSSIBLE, LIKELY, SURE = 0.15, 0.5, 0.8
LEVEL = 0.08
"""Of what it is given. It misses half of the speech that is 40 dB fainter."""
QUIET = 10 ** (-18 / 10)
"""A pause's power, relative to that of the speech."""
BLOCK, WARM_UP = 100, 25
PROBE, LONGEST_CARRY_OVER = 50, 400
HANGOVER = 8


@dataclass(frozen=True)
class Silero:
    """The detector over one recording."""

    frames: Array
    power: Array

    @classmethod
    def of(cls, frames: Array) -> Silero:
        """From rows of float32 samples, at any rate."""
        hop = frames.shape[1]
        resampled = soxr.resample(frames.ravel(), hop * FRAMES_PER_SECOND, RATE)
        return cls(resampled.reshape(len(frames), -1), np.einsum("ij,ij->i", frames, frames) / hop)

    def chances(self) -> Array:
        """Each frame's probability of speech."""
        chances = self._listen(0, len(self.power), self.power)
        missed = self._missed(chances)
        found, loud = missed | (chances > LIKELY), _loud(self.power)
        for first, last in runs(widened(found, BLOCK // 2)):
            power = self.power[first:last][found[first:last]]
            power = power[QUIET * power <= np.median(power)]  # not the sounds that it ran into
            if missed[first:last].any() or _loud(power) < QUIET * loud:
                is_faint = QUIET * self.power[first:last] <= _loud(power)
                afresh = self._listen(first, last, power, is_faint)
                chances[first:last] = np.maximum(chances[first:last], afresh)
        return chances

    def end_of_speech(self, end: int, speech_power: Array) -> int:
        """Where the speech really stops that seems to run into another sound at `end`."""
        for last in range(end, max(end - LONGEST_CARRY_OVER, PROBE // 2), -PROBE // 4):
            first = max(last - PROBE, 0)
            is_sure = self._listen(first, last, speech_power) > SURE
            if is_sure.sum() >= PROBE // 3:
                return first + int(np.flatnonzero(is_sure)[-1]) - HANGOVER
        return max(end - HANGOVER, 0)

    def _missed(self, chances: Array) -> Array:
        """The speech that a search of the long gaps finds, block by block."""
        is_sure, missed = chances > SURE, np.zeros(len(chances), bool)
        floor = QUIET * self.power[is_sure].mean() if is_sure.sum() >= BLOCK else 0
        for start, end in runs(chances < LIKELY):
            for first in range(start, end, BLOCK) if end - start > BLOCK else ():
                early, last = max(first - WARM_UP, 0), min(first + BLOCK, end)
                if (power := self.power[first:last]).max() > floor:
                    missed[first:last] = self._listen(early, last, power)[first - early :] > SURE
        return missed

    def _listen(self, first: int, last: int, power: Array, heard: Array | None = None) -> Array:
        """From a fresh state, at the gain that brings the loud ones of `power` to `LEVEL`."""
        if not power.any():
            return np.zeros(last - first, np.float32)
        gain = np.float32(LEVEL / np.sqrt(_loud(power)))
        frames = self.frames[first:last]
        by_step = _probabilities(
            (frames if heard is None else frames * heard[:, None]).ravel(), gain
        )
        centres = (np.arange(last - first) + 0.5) * self.frames.shape[1]
        return by_step[centres.astype(int) // STEP]


def _loud(power: Array) -> float:
    return float(np.percentile(power[power > 0], 90)) if power.any() else 0.0


def _probabilities(samples: Array, gain: np.float32) -> Array:
    padded = np.pad(samples, (CONTEXT, -len(samples) % STEP))
    steps = sliding_window_view(padded, CONTEXT + STEP)[::STEP]
    hidden = cell = np.zeros((1, 1, STATE_SIZE), np.float32)
    blocks = []
    for first in range(0, len(steps), STEPS_AT_ONCE):
        block = (steps[first : first + STEPS_AT_ONCE] * gain).clip(-1, 1)
        probabilities, hidden, cell = _network().run(None, {"input": block, "h": hidden, "c": cell})
        blocks.append(probabilities)
    return np.concatenate(blocks)


@cache
def _network() -> InferenceSession:
    from voxcue.onnx_sessions import Rewrite, quickened

    def rewritten(content: bytes) -> bytes:
        from voxcue.audio.silero_graph import with_products

        return with_products(content)

    return quickened(silero_file(), Rewrite("products 1", rewritten))
