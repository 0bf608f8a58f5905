"""MLLR transforms of an acoustic model's means, for many recordings at once.

Kaldi adds an outer product of means for every frame and Gaussian. Here the frames are first summed
per Gaussian, which leaves a few matrix products for each class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array, DeviceArray, namespace, to_device, to_numpy

BLOCK = 256
LEAST_FRAMES = 100
WORST_CONDITION = 1e9
"""Without back-off, a class beyond either limit keeps the unit transform, as in Kaldi."""


class Gaussians(NamedTuple):
    """A row for each Gaussian of an acoustic model, sorted by pdf."""

    pdfs: Array
    classes: Array
    """From 0; -1 leaves a Gaussian out."""
    weights: Array
    means: Array
    precisions: Array


def estimate_transforms(
    model: Gaussians, frames: Sequence[Array], pdfs: Sequence[Array], backoff: float
) -> Array:
    """Recordings x classes x dim x (dim + 1), from each recording's frames and their pdfs.

    `backoff` adds that many frames to each class, which lie exactly on the model's means.
    """
    sums = _sums_by_gaussian(model, frames, pdfs)
    transforms = []
    for index in range(model.classes.max() + 1):
        members = np.flatnonzero(model.classes == index)
        counts = namespace(sums).sum(sums[:, to_device(members), -1], axis=1)
        scatter, misfit = _class_statistics(model, members, sums, backoff)
        transforms.append(_solve(scatter, misfit, counts, backoff))
    return np.stack(transforms, axis=1)


def _sums_by_gaussian(
    model: Gaussians, frames: Sequence[Array], pdfs: Sequence[Array]
) -> DeviceArray:
    """Recordings x Gaussians x (dim + 1): posteriors times the frames, then times 1."""
    aligned = np.concatenate(pdfs).astype(np.int16 if model.pdfs[-1] < 2**15 else np.int32)
    order = np.argsort(aligned, kind="stable")
    owners = np.repeat(np.arange(len(frames)), [len(own) for own in frames])[order]
    ordered = to_device(_extended(np.concatenate(frames))[order])
    is_owner = to_device((np.arange(len(frames))[:, None] == owners).astype(np.float32))
    xp = namespace(ordered)

    scaled = model.means * model.precisions
    offsets = np.log(model.weights) + (np.log(model.precisions) - scaled * model.means).sum(1) / 2
    linear = to_device(np.column_stack([scaled, offsets]).astype(np.float32))
    quadratic = to_device((-model.precisions / 2).astype(np.float32))

    sums = to_device(np.zeros((len(frames), *linear.shape), np.float32))
    limits = np.arange(model.pdfs[-1] + 2)
    rows, gaussians = np.searchsorted(aligned[order], limits), np.searchsorted(model.pdfs, limits)
    for pdf in np.flatnonzero(np.diff(rows)):
        heard, own = slice(*rows[pdf : pdf + 2]), slice(*gaussians[pdf : pdf + 2])
        x = ordered[heard]
        logits = linear[own] @ x.T + quadratic[own] @ (x[:, :-1] ** 2).T
        # The floor keeps out subnormal numbers, which slow a CPU down many times over.
        odds = xp.exp(xp.clip(logits - xp.max(logits, axis=0), -40.0, None))
        posteriors = is_owner[:, None, heard] * (odds / xp.sum(odds, axis=0))
        products = xp.reshape(posteriors, (-1, len(x))) @ x
        sums[:, own] = xp.reshape(products, (len(frames), -1, x.shape[1]))
    return sums


def _class_statistics(
    model: Gaussians, members: Array, sums: DeviceArray, backoff: float
) -> tuple[DeviceArray, DeviceArray]:
    """For each recording and row of the transform: the means' scatter, and the frames' misfit."""
    xp, size = namespace(sums), sums.shape[2]
    rows, columns = np.triu_indices(size)
    prior = (backoff * model.weights / model.weights[members].sum()).astype(np.float32)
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
        weights = (counts + to_device(prior[block, None])) * precisions
        products = to_device(extended.T[rows] * extended.T[columns])
        triangles += xp.reshape(weights.mT, (-1, len(block))) @ products.T
    places = np.zeros((size, size), np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    scatter = xp.take(triangles, to_device(places.ravel()), axis=1)
    return xp.reshape(scatter, (*misfit.shape, size)), misfit


def _solve(scatter: DeviceArray, misfit: DeviceArray, counts: DeviceArray, backoff: float) -> Array:
    """Each row of a transform is a weighted regression of its own on the means."""
    xp = namespace(scatter)
    identity = to_device(np.eye(scatter.shape[-1]))
    if backoff:
        scatter += 1e-4 * backoff * identity  # a small model's class has too few means to span
    else:
        spectrum = xp.linalg.eigvalsh(xp.sum(scatter, axis=1))
        unusable = (counts <= LEAST_FRAMES) | (spectrum[:, -1] > WORST_CONDITION * spectrum[:, 0])
        scatter[unusable], misfit[unusable] = identity, 0
    change = xp.linalg.solve(scatter, misfit[..., None])[..., 0]
    return to_numpy(identity[:-1] + change).astype(np.float32)


def _extended(rows: Array) -> Array:
    extended = np.ones((len(rows), rows.shape[1] + 1), np.float32)
    extended[:, :-1] = rows
    return extended
