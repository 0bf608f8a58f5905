"""Nuisance attribute projection: remove the directions in which one speaker varies most."""

import logging

import numpy as np

from voxcue.arrays import Array, to_device, to_numpy

log = logging.getLogger(__name__)

MOST_EXACT = 2000
"""Rows of a scatter matrix, whose decomposition takes time by their cube."""


def inner_products(rows: Array, others: Array) -> Array:
    return to_numpy(to_device(rows) @ to_device(others).T)


def unit_rows(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-10)


def speaker_sums(rows: Array, speakers: Array) -> Array:
    """For each row, the sum of its speaker's rows."""
    _, index = np.unique(speakers, return_inverse=True)
    sums = np.zeros((index.max() + 1, *rows.shape[1:]), rows.dtype)
    for row, speaker in zip(rows, index, strict=True):
        sums[speaker] += row
    return sums[index]


def by_speaker(speakers: Array) -> list[Array]:
    """The places of each speaker's rows."""
    _, index, counts = np.unique(speakers, return_inverse=True, return_counts=True)
    return np.split(np.argsort(index, kind="stable"), np.cumsum(counts))[:-1]


def within_speaker(vectors: Array, speakers: Array) -> Array:
    """Each vector less its speaker's mean, for the speakers who have several."""
    has_others = speaker_sums(np.ones(len(speakers)), speakers) > 1
    residuals = vectors[has_others]
    for own in by_speaker(speakers[has_others]):
        residuals[own] -= residuals[own].mean(axis=0)
    return residuals


def leading_directions(rows: Array, rank: int) -> tuple[Array, Array]:
    """Orthonormal rows that span the most of `rows`, and the mean square along each."""
    if rank == 0 or len(rows) == 0:
        energies, directions = np.zeros(0), np.zeros((0, rows.shape[1]))
    elif min(rows.shape) > max(MOST_EXACT, 4 * rank):
        from sklearn.utils.extmath import randomized_svd

        _, lengths, directions = randomized_svd(
            rows, rank, n_oversamples=rank, n_iter=4, random_state=0
        )
        kept = np.flatnonzero(lengths > 1e-3 * lengths[0])
        energies, directions = lengths[kept] ** 2, directions[kept]
    else:
        is_wide = len(rows) < rows.shape[1]  # decompose the smaller of the two scatter matrices
        scatter = inner_products(*[rows if is_wide else rows.T] * 2)
        energies, vectors = np.linalg.eigh(scatter.astype(np.float64))
        kept = np.flatnonzero(energies > max(1e-6 * energies[-1], 0))[::-1][:rank]
        energies, directions = energies[kept], vectors[:, kept].T.astype(np.float32)
        if is_wide:
            directions = directions @ rows / np.sqrt(energies)[:, None]
    if len(directions) < rank:
        log.warning("the training data hold %d directions, not %d", len(directions), rank)
    return directions.astype(np.float32), energies / max(len(rows), 1)


def train_nap(vectors: Array, speakers: Array, rank: int) -> Array:
    """At most half of the dimensions go, so that something is left to tell speakers apart by."""
    if rank > vectors.shape[1] // 2:
        log.warning("NAP rank %d is capped at half of %d dimensions", rank, vectors.shape[1])
    return leading_directions(within_speaker(vectors, speakers), min(rank, vectors.shape[1] // 2))[
        0
    ]


def project_out(vectors: Array, directions: Array) -> Array:
    return vectors - (vectors @ directions.T) @ directions
