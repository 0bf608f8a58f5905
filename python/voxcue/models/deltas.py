"""Deltas and normalisation, as Kaldi's add-deltas and apply-cmvn give them."""

import numpy as np

from voxcue.arrays import Array

VARIANCE_FLOOR = 1e-20


def with_deltas(frames: Array, order: int) -> Array:
    """Each order is the slope of the last over five frames. The first and last frames repeat."""
    parts, slopes = [frames], np.pad(frames, ((2 * order, 2 * order), (0, 0)), "edge")
    for spare in reversed(range(order)):
        slopes = 0.1 * (slopes[3:-1] - slopes[1:-3]) + 0.2 * (slopes[4:] - slopes[:-4])
        parts.append(slopes[2 * spare : 2 * spare + len(frames)])
    return np.hstack(parts)


def normalised(frames: Array, speech: Array, variance: bool) -> Array:
    """By the mean, and perhaps the variance, of the frames `speech`."""
    mean = speech.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = frames - mean
    if variance:
        spread = centred if speech is frames else speech - mean
        centred /= np.sqrt(np.maximum((spread * spread).mean(axis=0), VARIANCE_FLOOR))
    return centred
