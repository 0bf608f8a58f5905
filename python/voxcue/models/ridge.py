"""Ridge regression whose penalty is chosen by leaving out each group, in closed form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array


class Ridge(NamedTuple):
    coefficients: Array
    held_out: Array
    """For each row, the prediction of the regression that did not see its group."""
    error: float
    """The weighted sum of those predictions' squared errors."""


def fit_ridge(
    rows: Array, targets: Array, weights: Array, groups: Array, penalties: Sequence[float]
) -> Ridge:
    """`targets` has a column per output. The weighted means of rows and targets must be zero."""
    roots = np.sqrt(weights, dtype=rows.dtype)[:, None]
    rows, wanted = rows * roots, (targets * roots).astype(rows.dtype)
    basis, energies = _left_singular(rows)
    projected = basis.T @ wanted
    # The intercept is one more direction, never shrunk, which also has to be refitted.
    directions = np.hstack([basis, roots / np.linalg.norm(roots)])
    blocks = _rows_by_group(groups)

    def held_out_errors(penalty: float) -> Array:
        kept = np.append(energies / (energies + penalty), [1 - 1e-6]).astype(rows.dtype)
        errors = wanted - basis @ (kept[:-1, None] * projected)
        for block in blocks:
            own = directions[block]
            leverage = (own * kept) @ own.mT
            errors[block] = np.linalg.solve(np.eye(block.shape[1]) - leverage, errors[block])
        return errors

    errors = {penalty: held_out_errors(penalty) for penalty in penalties}
    best = min(errors, key=lambda penalty: np.sum(errors[penalty] ** 2))
    coefficients = rows.T @ (basis @ (projected / (energies[:, None] + best)))
    return Ridge(coefficients, targets - errors[best] / roots, float(np.sum(errors[best] ** 2)))


def _left_singular(rows: Array) -> tuple[Array, Array]:
    """Vectors and squared values, through the smaller of the two Gram matrices."""
    is_wide = rows.shape[0] <= rows.shape[1]
    energies, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    kept = energies > 1e-6 * energies[-1]
    energies, vectors = energies[kept], vectors[:, kept]
    return (vectors if is_wide else rows @ vectors / np.sqrt(energies)), energies


def _rows_by_group(groups: Array) -> list[Array]:
    """For each size of group, a matrix of row numbers with a line per group."""
    _, owners, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(owners, kind="stable")
    return [order[sizes[owners[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
