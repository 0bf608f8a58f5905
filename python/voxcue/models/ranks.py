"""Rank normalisation: each dimension mapped to its rank in the background data, on [0, 1].

The background is kept as evenly spaced quantiles, and ranks are interpolated between them.
"""

import numpy as np

from voxcue.arrays import Array

INTERVALS = 16


def train_ranks(vectors: Array, sparse: bool = False, intervals: int = INTERVALS) -> Array:
    """A row per quantile. For sparse vectors, of the values above zero."""
    ordered = np.sort(np.ascontiguousarray(vectors.T), axis=1)
    last = len(vectors) - 1
    first = np.minimum((ordered <= 0).sum(axis=1), last) if sparse else np.zeros(len(ordered))
    places = np.linspace(first, last, intervals + 1, axis=1).round().astype(int)
    return np.ascontiguousarray(np.take_along_axis(ordered, places, axis=1).T)


def rank_normalise(vectors: Array, quantiles: Array, sparse: bool = False) -> Array:
    """Tied values take their middle rank; in sparse vectors, zeros stay zero."""
    middles = (quantiles[1:] + quantiles[:-1]) / 2
    slopes = 1 / np.maximum(np.diff(quantiles, axis=0), 1e-20)
    ranks = np.empty(vectors.shape, np.float32)
    step = max(1, (1 << 18) // middles.size)  # what the processor's cache holds
    for start in range(0, len(vectors), step):
        passed = vectors[start : start + step, None] - middles
        passed *= slopes
        ranks[start : start + step] = passed.clip(-0.5, 0.5, out=passed).mean(axis=1) + 0.5
    if sparse:
        # The rarest value that was seen is still more than none.
        return np.where(vectors > 0, (ranks * len(middles) + 1) / (len(middles) + 1), 0)
    return ranks
