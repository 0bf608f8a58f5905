"""MLLR transforms of an acoustic model's means, for many recordings at once.

Kaldi adds an outer product of means for every frame and Gaussian. Here the frames are first summed
per Gaussian, which leaves a few matrix products for each class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array, DeviceArray, namespace, to_device, to_numpy
from voxcue.models.densities import coefficients, expand, exponentiate

BLOCK = 256
LEAST_FRAMES = 100
"""Without back-off, a class with no more keeps the unit transform, as in Kaldi."""
WORST_CONDITION = 1e9
"""So does one whose equations are worse than this."""


class Gaussians(NamedTuple):
    """A row for each Gaussian of an acoustic model, sorted by pdf."""

    pdfs: Array
    classes: Array
    """From 0; -1 leaves a Gaussian out."""
    weights: Array
    means: Array
    precisions: Array

    @property
    def coefficients(self) -> Array:
        return coefficients(self.weights, self.means, self.precisions)


def estimate_transforms(
    model: Gaussians, frames: Sequence[Array], pdfs: Sequence[Array], backoff: float, prior: float
) -> Array:
    """Recordings x classes x dim x (dim + 1), from each recording's frames and their pdfs.

    A class with fewer than `backoff` frames takes the transform of all classes together.
    `prior` adds that many frames to each class, which lie exactly on the model's means.
    """
    sums = _sums_by_gaussian(model, frames, pdfs)
    counts, size = to_numpy(sums[:, :, -1]), model.means.shape[1]

    def transform(is_member: Array, otherwise: Array) -> Array:
        heard = counts[:, is_member].sum(axis=1)
        enough = heard >= backoff if backoff or prior else heard > LEAST_FRAMES
        own = _solve(*_class_statistics(model, np.flatnonzero(is_member), sums, prior), prior)
        return np.where(enough[:, None, None], own, otherwise)

    unit = np.eye(size, size + 1, dtype=np.float32)
    shared = transform(model.classes >= 0, unit) if backoff else unit
    classes = range(model.classes.max() + 1)
    return np.stack([transform(model.classes == index, shared) for index in classes], axis=1)


def _sums_by_gaussian(
    model: Gaussians, frames: Sequence[Array], pdfs: Sequence[Array]
) -> DeviceArray:
    """Recordings x Gaussians x (dim + 1): posteriors times the frames, then times 1."""
    aligned = np.concatenate(pdfs).astype(np.int16 if model.pdfs[-1] < 2**15 else np.int32)
    order = np.argsort(aligned, kind="stable")
    owners = np.repeat(np.arange(len(frames)), [len(own) for own in frames])[order]
    ordered = to_device(_extended(np.concatenate(frames))[order])
    is_owner = to_device((np.arange(len(frames))[:, None] == owners).astype(np.float32))
    xp, terms = namespace(ordered), to_device(model.coefficients)

    sums = to_device(np.zeros((len(frames), len(terms), ordered.shape[1]), np.float32))
    limits = np.arange(model.pdfs[-1] + 2)
    rows, gaussians = np.searchsorted(aligned[order], limits), np.searchsorted(model.pdfs, limits)
    for pdf in np.flatnonzero(np.diff(rows)):
        heard, own = slice(*rows[pdf : pdf + 2]), slice(*gaussians[pdf : pdf + 2])
        x = ordered[heard]
        shares = terms[own] @ expand(x[:, :-1]).T
        exponentiate(shares)
        posteriors = is_owner[:, None, heard] * (shares / xp.sum(shares, axis=0))
        products = xp.reshape(posteriors, (-1, len(x))) @ x
        sums[:, own] = xp.reshape(products, (len(frames), -1, x.shape[1]))
    return sums


def _class_statistics(
    model: Gaussians, members: Array, sums: DeviceArray, prior: float
) -> tuple[DeviceArray, DeviceArray]:
    """For each recording and row of the transform: the means' scatter, and the frames' misfit."""
    xp, size = namespace(sums), sums.shape[2]
    rows, columns = np.triu_indices(size)
    added = (prior * model.weights / model.weights[members].sum()).astype(np.float32)
    triangles = to_device(np.zeros((len(sums) * (size - 1), len(rows))))
    misfit = to_device(np.zeros((len(sums), size - 1, size)))
    # Blocks fit in the cache, and keep single precision's errors small.
    for block in np.array_split(members, 1 + len(members) // BLOCK):
        extended = _extended(model.means[block])
        means, precisions = (
            to_device(extended),
            to_device(model.precisions[block].astype(np.float32)),
        )
        own = sums[:, to_device(block)]
        counts = own[:, :, -1:]
        misfit += ((own[:, :, :-1] - counts * means[:, :-1]) * precisions).mT @ means
        weights = (counts + to_device(added[block, None])) * precisions
        products = to_device(extended.T[rows] * extended.T[columns])
        triangles += xp.reshape(weights.mT, (-1, len(block))) @ products.T
    places = np.zeros((size, size), np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    scatter = xp.take(triangles, to_device(places.ravel()), axis=1)
    return xp.reshape(scatter, (*misfit.shape, size)), misfit


def _solve(scatter: DeviceArray, misfit: DeviceArray, prior: float) -> Array:
    """Each row of a transform is a weighted regression of its own on the means."""
    xp = namespace(scatter)
    identity = to_device(np.eye(scatter.shape[-1]))
    if prior:
        scatter += 1e-4 * prior * identity  # a small model's class has too few means to span
    else:
        spectrum = xp.linalg.eigvalsh(xp.sum(scatter, axis=1))
        unusable = spectrum[:, -1] >= WORST_CONDITION * spectrum[:, 0]
        scatter[unusable], misfit[unusable] = identity, 0
    change = xp.linalg.solve(scatter, misfit[..., None])[..., 0]
    return to_numpy(identity[:-1] + change).astype(np.float32)


def _extended(rows: Array) -> Array:
    extended = np.ones((len(rows), rows.shape[1] + 1), np.float32)
    extended[:, :-1] = rows
    return extended
