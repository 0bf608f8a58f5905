"""Who is who among unlabelled recordings, by clustering their speaker embeddings."""

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError
from voxcue.models.nap import unit_rows

CENTRED = 0.7
"""The share of their mean that is taken away, as what the recordings have in common."""
DEVIATIONS = 2.3
"""Clusters merge while they are this far above the typical pair, who are strangers."""
CLEARLY_ONE = 0.5
"""A cosine that merges them anyway: among few speakers, the typical pair is no guide."""
ONE_VOICE = 0.65
"""A mean cosine that strangers do not reach, even on one line and with one text."""


def find_speakers(vectors: Array, genders: Array) -> Array:
    """A speaker's number for each vector of unit length."""
    from scipy.cluster.hierarchy import fcluster, linkage

    mean = vectors.mean(axis=0)
    if mean @ mean > ONE_VOICE:
        raise VoxcueError("these recordings sound like one speaker: give those of many")
    centred = unit_rows(vectors - CENTRED * mean)
    first, second = np.triu_indices(len(vectors), 1)
    cosines = (centred @ centred.T)[first, second]
    typical, spread = typical_and_spread(cosines[genders[first] == genders[second]])
    tree = linkage(np.maximum(1 - cosines, 0), "average")
    return fcluster(tree, 1 - min(typical + DEVIATIONS * spread, CLEARLY_ONE), "distance")


def typical_and_spread(scores: Array) -> tuple[float, float]:
    """The strangers' mean and standard deviation, which a few targets among them hardly move."""
    median = np.nanmedian(scores)
    return float(median), float(1.4826 * np.nanmedian(np.abs(scores - median)))
