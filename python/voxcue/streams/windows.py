"""Cutting a recording into the windows that a neural model hears."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.extractor import Batch

RATE = 16000
LONGEST = 3000  # frames; Whisper hears no more
MARGIN = 30  # frames kept around speech, for the weak sounds that the detector misses
LEEWAY = 250  # frames by which a cut may move to find a pause


@dataclass(frozen=True)
class Window:
    key: str
    samples: Array
    speech: Array
    """Whether each 10 ms frame is speech."""

    @property
    def seconds(self) -> float:
        return len(self.speech) / FRAMES_PER_SECOND


def cut_at_pauses(speech: Array) -> Iterator[slice]:
    """Cover all speech with spans of about equal length, none longer than `LONGEST`."""
    spoken = np.flatnonzero(speech)
    busy = np.convolve(speech, np.hanning(2 * MARGIN + 1))[MARGIN:-MARGIN]
    cut = 0
    while len(spoken):
        start = max(int(spoken[0]) - MARGIN, cut)
        cut = min(int(spoken[-1]) + 1 + MARGIN, len(speech))
        if cut - start > LONGEST:
            even = (cut - start) // ceil((cut - start) / (LONGEST - LEEWAY))
            earliest = start + even - LEEWAY
            cut = earliest + int(np.argmin(busy[earliest : earliest + 2 * LEEWAY]))
        inside, spoken = np.split(spoken, [np.searchsorted(spoken, cut)])
        yield slice(start, min(inside[-1] + 1 + MARGIN, cut))


def speech_windows(batch: Batch, vad: str, kept: str, rate: int = RATE) -> Iterator[Window]:
    """The windows of one recording after another. Without a `vad`, pauses count as speech."""
    step = rate // FRAMES_PER_SECOND
    for key in batch.recordings:
        samples = batch.audio(key, rate, batch[kept].get(key))
        if samples is not None:
            frames = len(samples) // step
            speech = batch[vad][key][:frames] > 0 if vad else np.ones(frames, bool)
            for span in cut_at_pauses(speech):
                yield Window(key, samples[span.start * step : span.stop * step], speech[span])
