"""How a recording stands to the training data, apart from who is talking in it."""

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.models.nap import leading_directions, within_speaker
from voxcue.models.scaling import train_scaling

SHRINKAGE = 0.3
"""Added to every direction's variance, in units of their mean."""
HELD_OUT = 4
"""One speaker in so many shows how far familiar strangers lie."""
FAMILIAR = 0.95
"""The share of them whose unfamiliarity is below 0."""
RIDGE = 3.0


def train_conditions(
    vectors: Array, seconds: Array, speakers: Array, rank: int, nuisances: int
) -> Arrays:
    """A Gaussian with `rank` directions of its own, and those in which one speaker varies most."""
    held_out = np.unique(speakers, return_inverse=True)[1] % HELD_OUT == 1
    model = _gaussian(vectors[~held_out], rank)
    model["longest"] = np.quantile(seconds, [FAMILIAR])
    standard = (vectors - model["mean"]) * model["gains"]
    within = within_speaker(standard, speakers)
    nuisance = leading_directions(within, min(nuisances, len(within) // 2))[0]
    model["nuisance"] = nuisance / max(np.sqrt((standard @ nuisance.T).var(axis=0).sum()), 1e-10)

    # Short recordings lie further out, and narrowband ones nearer, though both are familiar.
    rows = held_out if held_out.any() else ~held_out
    distances, causes = _measured(model, vectors[rows], seconds[rows])
    centred = causes - causes.mean(axis=0)
    scatter = centred.T @ centred + RIDGE * np.eye(causes.shape[1])
    slopes = np.linalg.solve(scatter, centred.T @ distances)
    return model | {"slopes": slopes, "usual": np.quantile(distances - causes @ slopes, [FAMILIAR])}


def conditions(model: Arrays, vectors: Array, seconds: Array) -> Array:
    """A row each: its unfamiliarity, then its place along each nuisance direction.

    Unfamiliarity is the log of the squared Mahalanobis distance, less what is usual.
    """
    distances, causes = _measured(model, vectors, seconds)
    unfamiliarity = distances - causes @ model["slopes"] - model["usual"]
    return np.column_stack([unfamiliarity, causes[:, 1:]]).astype(np.float32)


def _gaussian(vectors: Array, rank: int) -> dict[str, Array]:
    model = {"mean": vectors.mean(axis=0), **train_scaling(vectors, "spread")}
    standard = (vectors - model["mean"]) * model["gains"]
    rows, size = vectors.shape
    directions, variances = leading_directions(standard, min(rank, rows // 2, size))
    left = (standard.var(axis=0).sum() - variances.sum()) / max(size - len(variances), 1)
    return model | {
        "directions": directions,
        "precisions": 1 / (np.append(variances, [left]) + SHRINKAGE),
    }


def _measured(model: Arrays, vectors: Array, seconds: Array) -> tuple[Array, Array]:
    """The log distances, and what ordinarily moves them: log seconds, then the nuisances."""
    standard = (vectors - model["mean"]) * model["gains"]
    squares = (standard @ model["directions"].T) ** 2
    squares = np.column_stack([squares, (standard**2).sum(axis=1) - squares.sum(axis=1)])
    distances = np.log(np.maximum(squares @ model["precisions"], 1e-10))
    length = np.log(np.minimum(seconds, model["longest"]))  # the fall does not go on for ever
    return distances, np.column_stack([length, standard @ model["nuisance"].T])
