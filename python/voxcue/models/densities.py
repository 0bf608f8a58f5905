"""The densities of diagonal Gaussians, for every model that has them.

A frame x is expanded to [1, x, x^2]. One float32 product with the Gaussians' coefficients then
gives all its log densities. Each model lays that product out to suit what it sums next.
"""

import numpy as np

from voxcue.arrays import Array, DeviceArray, namespace

NEGLIGIBLE = -60.0
"""Log densities stop this far below the best, as denormal numbers are slow."""


def coefficients(weights: Array, means: Array, precisions: Array) -> Array:
    """A row per Gaussian, to multiply expanded frames by."""
    spread = np.log(2 * np.pi / precisions) + means**2 * precisions
    constants = np.log(weights) - spread.sum(axis=1) / 2
    return np.column_stack([constants, means * precisions, -precisions / 2]).astype(np.float32)


def expand(frames: DeviceArray) -> DeviceArray:
    xp = namespace(frames)
    x = xp.astype(frames, xp.float32, copy=False)
    return xp.concat([xp.ones_like(x[:, :1]), x, x * x], axis=1)


def exponentiate(logs: DeviceArray) -> DeviceArray:
    """Turn log densities, in place, into shares of the best along axis 0. Returns the best's."""
    xp = namespace(logs)
    best = xp.max(logs, axis=0)
    logs -= best
    xp.maximum(logs, xp.full_like(logs[:1], NEGLIGIBLE), out=logs)
    xp.exp(logs, out=logs)
    return best
