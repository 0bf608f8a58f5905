"""The likelihood of each frame under every state of an acoustic model.

Kaldi's decoders evaluate one state at a time. One matrix product for all is several times as fast.
"""

from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.models.densities import expand, exponentiate

BLOCK = 128  # frames whose densities fit the processor's cache


class Mixtures(NamedTuple):
    """Gaussians in layers: every state's first, then the second of those that have two, and so on.

    States are ordered by size, so each layer belongs to a run of states from the first.
    """

    coefficients: Array
    layer_sizes: Array
    places: Array
    """Of each state in that order."""

    @classmethod
    def of(cls, coefficients: Array, states: Array) -> Mixtures:
        """`states` is sorted, and names each Gaussian's."""
        places = np.argsort(np.argsort(-np.bincount(states), kind="stable"))
        layers = np.arange(len(states)) - np.searchsorted(states, states)
        order = np.lexsort((places[states], layers))
        return cls(coefficients[order], np.bincount(layers), places)

    @property
    def dimension(self) -> int:
        return int(self.coefficients.shape[1] // 2)

    def log_likelihoods(self, frames: Array) -> Array:
        """A row per frame. A state far worse than the frame's best is raised to a floor."""
        result = np.empty((len(frames), len(self.places)), np.float32)
        starts = np.cumsum(self.layer_sizes)
        for first in range(0, len(frames), BLOCK):
            densities = self.coefficients @ expand(frames[first : first + BLOCK]).T
            best = exponentiate(densities)
            for start, size in zip(starts, self.layer_sizes[1:], strict=False):
                densities[:size] += densities[start : start + size]
            result[first : first + BLOCK] = (best + np.log(densities[self.places])).T
        return result
