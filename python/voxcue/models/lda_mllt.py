"""LDA to fewer dimensions, then the rotation (MLLT) that best suits diagonal Gaussians."""

import numpy as np

from voxcue.arrays import Array

RIDGE = 1e-4


def class_moments(frames: Array, classes: Array, count: int) -> Array:
    """For each class, the sum of outer products of its frames with a 1 before them."""
    order = np.argsort(classes, kind="stable")
    extended = np.column_stack([np.ones(len(frames), np.float32), frames])[order]
    members = np.split(extended, np.searchsorted(classes[order], np.arange(1, count)))
    return np.stack([own.T @ own for own in members]).astype(np.float64)


def train_lda_mllt(moments: Array, dimensions: int, iterations: int = 20) -> Array:
    """A matrix with a row per output dimension."""
    moments = moments[moments[:, 0, 0] > 0]
    counts = moments[:, 0, 0]
    means = moments[:, 0, 1:] / counts[:, None]
    covariances = moments[:, 1:, 1:] / counts[:, None, None] - means[:, :, None] * means[:, None]
    weights, size = counts / counts.sum(), means.shape[1]
    within = np.tensordot(weights, covariances, 1) + RIDGE * np.eye(size)
    centred = means - weights @ means
    whitening = np.linalg.inv(np.linalg.cholesky(within))
    _, axes = np.linalg.eigh(whitening @ (centred.T * weights) @ centred @ whitening.T)
    lda = axes.T[::-1][:dimensions] @ whitening

    # A class with few frames borrows the pooled covariance, which is now the identity.
    trust = (counts / (counts + size))[:, None, None]
    projected = trust * (lda @ covariances @ lda.T) + (1 - trust) * np.eye(len(lda))
    return (_mllt(projected, weights, iterations) @ lda).astype(np.float32)


def _mllt(covariances: Array, weights: Array, iterations: int) -> Array:
    """Gales's update of one row at a time."""
    rotation = np.eye(covariances.shape[1])
    for _ in range(iterations):
        for index, row in enumerate(rotation):
            scatter = np.tensordot(weights / (covariances @ row @ row), covariances, 1)
            cofactors = np.linalg.inv(rotation)[:, index]
            direction = np.linalg.solve(scatter, cofactors)
            rotation[index] = direction / np.sqrt(direction @ cofactors)
    return rotation
