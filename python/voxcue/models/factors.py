"""Factor analysis of GMM statistics: eigenchannels, and the subspaces that JFA is made of.

Statistics are [recordings, Gaussians, 1 + dimensions], as `Gmm.statistics` gives them: counts, then
centred and whitened sums. A recording's means are offset by `factors @ loadings`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from voxcue.arrays import Array, DeviceArray, namespace, to_device, to_numpy
from voxcue.models.gmm import map_offsets
from voxcue.models.nap import by_speaker, leading_directions, speaker_sums

BLOCK = 256
"""Recordings at a time."""


@dataclass(frozen=True)
class Subspace:
    loadings: Array
    """[rank, Gaussians, dimensions]. The factors have a standard normal prior."""

    @cached_property
    def _products(self) -> tuple[DeviceArray, DeviceArray]:
        rank, gaussians, dimensions = self.loadings.shape
        by_gaussian = np.ascontiguousarray(self.loadings.transpose(1, 0, 2))
        squares = (by_gaussian @ by_gaussian.transpose(0, 2, 1)).reshape(gaussians, rank * rank)
        return to_device(self.loadings.reshape(rank, gaussians * dimensions)), to_device(squares)

    def _equations(self, statistics: Array) -> Iterator[tuple[DeviceArray, ...]]:
        """By block: counts, sums, and the factors' posterior precision and linear term."""
        flat, squares = self._products
        rank = len(self.loadings)
        prior = to_device(np.eye(rank, dtype=np.float32))
        for start in range(0, len(statistics), BLOCK):
            block = statistics[start : start + BLOCK]
            counts = to_device(np.ascontiguousarray(block[:, :, 0]))
            sums = to_device(block[:, :, 1:].reshape(len(block), -1))
            precisions = (counts @ squares).reshape(len(block), rank, rank) + prior
            yield counts, sums, precisions, (sums @ flat.T)[:, :, None]

    def factors(self, statistics: Array) -> Array:
        """The posterior means, a row per recording."""
        solve = namespace(self._products[0]).linalg.solve
        blocks = [
            solve(precisions, linear) for *_, precisions, linear in self._equations(statistics)
        ]
        return np.concatenate([to_numpy(block)[:, :, 0] for block in blocks])

    def offsets(self, factors: Array) -> Array:
        return np.tensordot(factors, self.loadings, axes=1)

    def improved(self, statistics: Array) -> Subspace:
        """After one EM step, with the minimum-divergence rescaling that speeds it up."""
        rank, gaussians, dimensions = self.loadings.shape
        xp = namespace(self._products[0])
        second = cross = spread = 0.0
        for counts, sums, precisions, linear in self._equations(statistics):
            covariances = xp.linalg.inv(precisions)
            factors = covariances @ linear
            moments = covariances + factors * factors.mT
            second = second + counts.T @ moments.reshape(len(moments), -1)
            cross = cross + factors[:, :, 0].T @ sums
            spread = spread + xp.sum(moments, axis=0)
        normal = to_numpy(second).reshape(gaussians, rank, rank) + 1e-3 * np.eye(rank)
        right = to_numpy(cross).reshape(rank, gaussians, dimensions).transpose(1, 0, 2)
        rescaling = np.linalg.cholesky(to_numpy(spread).astype(np.float64) / len(statistics)).T
        loadings = (rescaling @ np.linalg.solve(normal, right)).transpose(1, 0, 2)
        return Subspace(np.ascontiguousarray(loadings, np.float32))


def without(statistics: Array, offsets: Array) -> Array:
    """The statistics about means that are moved by `offsets`."""
    moved = statistics.copy()
    moved[..., 1:] -= statistics[..., :1] * offsets
    return moved


def train_factors(statistics: Array, rank: int, iterations: int = 5) -> Subspace:
    """EM, from the principal components of the recordings' MAP offsets."""
    _, gaussians, width = statistics.shape
    sample = statistics[:: max(1, len(statistics) // max(1000, 4 * rank))]
    offsets = map_offsets(sample, relevance=16).reshape(len(sample), gaussians * (width - 1))
    directions, variances = leading_directions(offsets, rank)
    loadings = directions * np.sqrt(variances).astype(np.float32)[:, None]
    subspace = Subspace(loadings.reshape(len(loadings), gaussians, width - 1))
    for _ in range(iterations if len(loadings) else 0):
        subspace = subspace.improved(statistics)
    return subspace


def train_eigenchannels(
    statistics: Sequence[Array] | Array,
    speakers: Array,
    sources: Array,
    ranks: Sequence[int],
    iterations: int = 5,
) -> Subspace:
    """The ways in which a speaker's recordings differ from that speaker's own means.

    Several ranks stack a matrix for each source, commonest first; the last takes all the rest.
    """
    has_others = speaker_sums(np.ones(len(speakers)), speakers) > 1
    residuals = np.array(list(compress(statistics, has_others))).reshape(-1, *statistics[0].shape)
    for own in by_speaker(speakers[has_others]):
        residuals[own] = without(residuals[own], map_offsets(residuals[own].sum(axis=0), 1.0))
    names, index, counts = np.unique(sources[has_others], return_inverse=True, return_counts=True)
    last = max(0, min(len(ranks), len(names)) - 1)
    matrix = np.minimum(np.argsort(np.argsort(-counts, kind="stable"))[index], last)
    stack = [
        train_factors(residuals[matrix == number] if last else residuals, rank, iterations).loadings
        for number, rank in enumerate([*ranks[:last], sum(ranks[last:])])
    ]
    return Subspace(np.concatenate(stack))


def compensate(statistics: Array, channels: Subspace, relevance: float) -> Array:
    """Take out each recording's channel, estimated jointly with its speaker's MAP offsets."""
    if len(channels.loadings) == 0:
        return statistics
    discounted = statistics * (relevance / (statistics[..., :1] + relevance))
    return without(statistics, channels.offsets(channels.factors(discounted)))
