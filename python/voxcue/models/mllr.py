"""MLLR transforms of an acoustic model's means, for many recordings at once.

Kaldi adds an outer product of means for every frame and Gaussian. Here the frames are first summed
per Gaussian, which leaves a few matrix products for each class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array, DeviceArray, namespace, to_device, to_numpy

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
    classes = range(model.classes.max() + 1)
    return np.stack([_solve(model, model.classes == c, sums, backoff) for c in classes], axis=1)


def _sums_by_gaussian(
    model: Gaussians, frames: Sequence[Array], pdfs: Sequence[Array]
) -> DeviceArray:
    """Recordings x Gaussians x (dim + 1): posteriors times the frames, then times 1."""
    aligned = np.concatenate(pdfs).astype(np.int16 if model.pdfs[-1] < 2**15 else np.int32)
    order = np.argsort(aligned, kind="stable")
    owners = np.repeat(np.arange(len(frames)), [len(own) for own in frames])[order]
    ordered = to_device(np.pad(np.concatenate(frames)[order], ((0, 0), (0, 1)), constant_values=1))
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


def _solve(model: Gaussians, members: Array, sums: DeviceArray, backoff: float) -> Array:
    """One class's transforms. Each row is a weighted regression of its own on the means."""
    xp = namespace(sums)
    extended = np.pad(model.means[members].astype(np.float64), ((0, 0), (0, 1)), constant_values=1)
    means, precisions = to_device(extended), to_device(model.precisions[members].astype(np.float64))
    own = xp.astype(sums[:, to_device(members)], xp.float64)
    counts, size = own[:, :, -1:], extended.shape[1]
    misfit = ((own[:, :, :-1] - counts * means[:, :-1]) * precisions).mT @ means

    prior = to_device(backoff * model.weights[members] / model.weights[members].sum())
    scatter = _weighted_scatter(means, ((counts + prior[:, None]) * precisions).mT)
    identity = to_device(np.eye(size))
    if backoff:
        scatter += 1e-6 * backoff * identity  # a small model's class has too few means to span
    else:
        spectrum = xp.linalg.eigvalsh(xp.sum(scatter, axis=1))
        unusable = xp.sum(counts, axis=(1, 2)) <= LEAST_FRAMES
        unusable |= spectrum[:, -1] > WORST_CONDITION * spectrum[:, 0]
        scatter[unusable], misfit[unusable] = identity, 0
    change = xp.linalg.solve(scatter, misfit[..., None])[..., 0]
    return to_numpy(identity[:-1] + change).astype(np.float32)


def _weighted_scatter(means: DeviceArray, weights: DeviceArray) -> DeviceArray:
    """A sum of the means' outer products for each row of weights, from one triangle of them."""
    xp, size = namespace(means), means.shape[1]
    rows, columns = np.triu_indices(size)
    places = np.zeros((size, size), np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    products = means[:, to_device(rows)] * means[:, to_device(columns)]
    triangles = xp.reshape(weights, (-1, len(means))) @ products
    squares = xp.take(triangles, to_device(places.ravel()), axis=1)
    return xp.reshape(squares, (*weights.shape[:-1], size, size))
