"""A MAP-adapted GMM's log-likelihood ratio to its background model, as an inner product."""

import numpy as np

from voxcue.arrays import Array
from voxcue.models.gmm import map_offsets


def ratio_models(statistics: Array, relevance: float, first_order: bool = False) -> Array:
    """A row per adapted model. `first_order` drops the term that is quadratic in its offsets."""
    offsets = map_offsets(statistics, relevance)
    per_count = -(offsets**2).sum(axis=2, keepdims=True) / 2 * (not first_order)
    return np.concatenate([per_count, offsets], axis=2).reshape(len(statistics), -1)


def ratio_probes(statistics: Array) -> Array:
    """A row per test, scaled so that its ratios are per frame."""
    frames = statistics[:, :, 0].sum(axis=1, keepdims=True)
    return statistics.reshape(len(statistics), -1) / np.maximum(frames, 1)
