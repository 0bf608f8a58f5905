"""Many small GMMs by name, which may differ in size and in dimension."""

import logging
from collections.abc import Mapping

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.models.gmm import Gmm, train_gmm

log = logging.getLogger(__name__)

Bank = Mapping[str, Gmm]

FEWEST_PER_GAUSSIAN = 30
MOST_PER_GAUSSIAN = 500
"""Observations. More would only take longer."""


def train_bank(observations: Mapping[str, Array], gaussians: Mapping[str, int]) -> Bank:
    """A GMM for each name, as large as `gaussians` asks and its observations allow."""
    bank = {}
    for name, rows in sorted(observations.items()):
        if size := min(gaussians[name], len(rows) // FEWEST_PER_GAUSSIAN):
            bank[name] = train_gmm(rows[:: max(1, len(rows) // (MOST_PER_GAUSSIAN * size))], size)
    if capped := sum(len(gmm.weights) < gaussians[name] for name, gmm in bank.items()):
        log.warning("%d of %d small GMMs are capped to what their data hold", capped, len(bank))
    return bank


def bank_arrays(bank: Bank) -> Arrays:
    tables = [np.column_stack([gmm.weights, gmm.means, gmm.variances]) for gmm in bank.values()]
    return {
        "names": np.array(list(bank)),
        "shapes": np.array([table.shape for table in tables]),
        "parameters": np.concatenate([table.ravel() for table in tables]),
    }


def bank_from_arrays(arrays: Arrays) -> Bank:
    pieces = np.split(arrays["parameters"], np.cumsum(arrays["shapes"].prod(axis=1))[:-1])
    tables = map(np.reshape, pieces, arrays["shapes"], strict=True)
    return {
        str(name): Gmm(table[:, 0], *np.hsplit(table[:, 1:], 2))
        for name, table in zip(arrays["names"], tables, strict=True)
    }


def by_dimension(statistics: Array) -> Array:
    """A GMM's statistics as if each dimension of each Gaussian were a Gaussian of its own."""
    counts, sums = np.broadcast_arrays(statistics[:, :1], statistics[:, 1:])
    return np.column_stack([counts.ravel(), sums.ravel()])
