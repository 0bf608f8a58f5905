"""Masks over a recording's frames of 10 ms."""

from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError

FRAMES_PER_SECOND = 100
MOST_SPARE = 20
"""Frames that any window leaves over at the ends."""


class Speech(NamedTuple):
    """A decision for each whole frame of the recording."""

    kept: Array
    """Speech and its pauses. Without speech, nothing is kept."""
    spoken: Array


def cut(samples: Array, rate: int, kept: Array) -> Array:
    """The samples of the kept frames, at any rate. What is left of a frame goes with the last."""
    edges = runs(kept) * rate // FRAMES_PER_SECOND
    if len(edges) and kept[-1]:
        edges[-1, 1] = len(samples)
    return np.concatenate([samples[:0], *(samples[first:last] for first, last in edges)])


def kept_rows(rows: Array, kept: Array) -> Array:
    """Of features with a row for about each frame of the source, those of the cut audio."""
    chosen = rows[np.flatnonzero(kept[: len(rows)])]
    count = len(rows) - np.sum(~kept)  # windows overlap, so the last frames have no row
    return np.concatenate([chosen, rows[len(kept) :]])[: max(count, 0)]


def with_length(rows: Array, length: int) -> Array:
    """Rows as another window or edge rule would count them: more or fewer at both ends.

    Kaldi's --snip-edges=false, for one, adds a frame at each end.
    """
    if abs(spare := len(rows) - length) > MOST_SPARE:
        raise VoxcueError(
            f"two streams have {len(rows)} and {length} frames of one recording: "
            "leave frame-shift at 10 in the options of both"
        )
    return rows.take(np.arange(length) + int(spare / 2), axis=0, mode="clip") if spare else rows


def runs(mask: Array) -> Array:
    """A row for each run of True: its first frame, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def widened(mask: Array, frames: int) -> Array:
    """Also true within so many frames of where it was."""
    counts = np.cumsum(np.pad(mask, (frames + 1, frames)))
    return counts[2 * frames + 1 :] > counts[: len(mask)]
