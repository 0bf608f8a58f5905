"""LDA and two-covariance PLDA, from sums that can be taken a batch of vectors at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array

ITERATIONS = 10


class Sums(NamedTuple):
    speakers: Array
    """Their numbers. `counts` and `totals` have a row for each."""
    counts: Array
    totals: Array
    squares: Array
    """Of all vectors' outer products."""

    @classmethod
    def of(cls, vectors: Array, speakers: Array) -> Sums:
        # Single precision serves once the mean is out of the way.
        mean = vectors.mean(axis=0)
        centred, mean = vectors - mean, mean.astype(np.float64)
        own, counts, totals = _by_speaker(centred, speakers, np.ones(len(speakers)))
        half = totals.sum(axis=0, dtype=np.float64) + len(vectors) * mean / 2
        squares = np.array([half, mean]).T @ np.array([mean, half])
        squares += centred.T @ centred
        return cls(own, counts, totals + counts[:, None] * mean, squares)

    @classmethod
    def joined(cls, parts: Iterable[Sums]) -> Sums:
        rows, squares = [], np.zeros(1)
        for part in parts:
            rows.append(part[:3])
            squares = squares + part.squares
        speakers, counts, totals = map(np.concatenate, zip(*rows, strict=True))
        return cls(*_by_speaker(totals, speakers, counts), squares)

    @property
    def means(self) -> Array:
        return self.totals / self.counts[:, None]

    def within(self, smoothing: float) -> Array:
        """The scatter around the speakers' means, shrunk toward one that is even in all directions.

        That one weighs as much as `smoothing` recordings a dimension.
        """
        scatter, size = self.squares - self.totals.T @ self.means, len(self.squares)
        repeats = self.counts.sum() - len(self.counts)
        share = smoothing * size / (repeats + smoothing * size) if repeats else 1
        even = np.trace(scatter if repeats else self.squares) / size + 1e-10
        return (1 - share) * scatter + share * even * np.eye(size)


def train_lda(sums: Sums, dimensions: int, smoothing: float) -> tuple[Array, Array]:
    """The mean, and the columns along which speakers differ most for a unit of variance within."""
    mean = sums.totals.sum(axis=0) / sums.counts.sum()
    weighted = (sums.means - mean) * np.sqrt(sums.counts)[:, None]
    basis, _ = _diagonalised(sums.within(smoothing), weighted.T @ weighted)
    return mean, basis[:, : min(dimensions, len(weighted) - 1)] * np.sqrt(sums.counts.sum())


def train_plda(sums: Sums, smoothing: float) -> tuple[Array, Array, Array]:
    """By EM: the mean, a basis with a variance of 1 within speakers, and that between them."""
    mean, counts, scatter = sums.means.mean(axis=0), sums.counts[:, None], sums.within(smoothing)
    offsets = sums.means - mean
    basis, between = np.eye(len(mean)), np.ones(len(mean))
    for _ in range(ITERATIONS):
        seen, doubts = offsets @ basis, between / (counts * between + 1)
        voices = seen * counts * doubts
        rest = (seen - voices) * np.sqrt(counts)
        within = basis.T @ scatter @ basis + rest.T @ rest + np.diag((counts * doubts).sum(axis=0))
        among = voices.T @ voices + np.diag(doubts.sum(axis=0))
        turn, between = _diagonalised(within / counts.sum(), among / len(counts))
        basis = basis @ turn
    return mean, basis, between


def plda_models(means: Array, counts: Array, between: Array) -> Array:
    """From each speaker's mean of so many vectors, a row for `plda_probes`."""
    counts = counts[:, None].astype(means.dtype)
    doubts = between / (counts * between + 1)
    expected = _of_usual_length(means, between + 1 / counts) * counts * doubts
    same, other = 1 + doubts, 1 + between
    constant = (np.log(other / same) - expected**2 / same).sum(axis=1, keepdims=True) / 2
    return np.hstack([expected / same, (1 / other - 1 / same) / 2, constant])


def plda_probes(tests: Array, between: Array) -> Array:
    """A row per test, whose inner product with a model's is their log-likelihood ratio."""
    tests = _of_usual_length(tests, between + 1)
    return np.hstack([tests, tests**2, np.ones_like(tests[:, :1])])


def _of_usual_length(rows: Array, variances: Array) -> Array:
    lengths = np.vecdot(rows, rows / variances)
    return rows * np.sqrt(rows.shape[1] / np.maximum(lengths, 1e-20))[:, None]


def _diagonalised(within: Array, between: Array) -> tuple[Array, Array]:
    """Columns that make `within` the identity and `between` a falling diagonal, and that."""
    sizes, directions = np.linalg.eigh(within)
    whitener = directions / np.sqrt(np.maximum(sizes, 1e-8 * sizes[-1]))
    sizes, directions = np.linalg.eigh(whitener.T @ between @ whitener)
    return whitener @ directions[:, ::-1], np.maximum(sizes[::-1], 0)


def _by_speaker(rows: Array, speakers: Array, counts: Array) -> tuple[Array, Array, Array]:
    """The speakers, with the sums of their `counts` and of their `rows`."""
    from scipy.sparse import csr_array

    own, places = np.unique(speakers, return_inverse=True)
    members = csr_array((np.ones(len(rows), rows.dtype), (places, np.arange(len(rows)))))
    return own, np.bincount(places, counts), members @ rows
