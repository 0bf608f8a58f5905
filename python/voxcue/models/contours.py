"""Measures of a track, such as pitch, within many regions at once.

A region runs from its start frame up to, but not including, its end frame.
"""

from functools import cache

import numpy as np
from numpy.polynomial.legendre import legvander

from voxcue.arrays import Array


def legendre(track: Array, starts: Array, ends: Array, order: int) -> Array:
    """A row per region: the least-squares coefficients, with the region stretched over [-1, 1]."""
    coefficients = np.empty((len(starts), order + 1))
    lengths = ends - starts
    for length in np.unique(lengths):
        regions = lengths == length
        contours = track[starts[regions, None] + np.arange(length)]
        coefficients[regions] = contours @ _fitter(int(length), order)
    return coefficients


@cache
def _fitter(length: int, order: int) -> Array:
    return np.linalg.pinv(legvander(np.linspace(-1, 1, length), order)).T


def reduce_regions(operation: np.ufunc, track: Array, starts: Array, ends: Array) -> Array:
    """The maximum, the sum or the like of each region. None may be empty."""
    edges = np.column_stack([starts, ends]).ravel()
    return operation.reduceat(np.append(track, [0]), edges)[::2]


def covered(starts: Array, ends: Array, frames: int) -> Array:
    """Whether each frame lies in one of the regions."""
    opened, closed = (np.bincount(edges, minlength=frames)[:frames] for edges in (starts, ends))
    return np.cumsum(opened - closed) > 0


def between_minima(track: Array, allowed: Array) -> tuple[Array, Array]:
    """The starts and ends of the runs of `allowed` frames, cut at the track's local minima."""
    is_minimum = np.zeros(len(track), bool)
    is_minimum[1:-1] = (track[1:-1] < track[:-2]) & (track[1:-1] <= track[2:])
    continues = np.r_[False, allowed[1:] & allowed[:-1] & ~is_minimum[1:], False]
    return np.flatnonzero(allowed & ~continues[:-1]), np.flatnonzero(allowed & ~continues[1:]) + 1
