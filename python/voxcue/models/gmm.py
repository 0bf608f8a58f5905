"""Diagonal Gaussian mixtures, as float32 matrix products.

One product gives the frames' densities under every Gaussian, and a second sums their moments by
their posteriors.
"""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from voxcue.arrays import Array, Arrays, DeviceArray, device, namespace, to_device, to_numpy
from voxcue.models.densities import NEGLIGIBLE, coefficients, expand, exponentiate
from voxcue.models.gmm_sums import posterior_sums

log = logging.getLogger(__name__)

LEAST_FRAMES = 10
"""A Gaussian with fewer cannot be estimated."""
STEP_PER_GAUSSIAN = 100
"""Frames in each EM step while a model grows."""
VARIANCE_FLOOR = 1e-3
"""As a share of the data's variance."""


@dataclass(frozen=True)
class Gmm:
    weights: Array
    means: Array
    variances: Array

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Gmm:
        return cls(arrays["weights"], arrays["means"], arrays["variances"])

    def arrays(self) -> Arrays:
        return {"weights": self.weights, "means": self.means, "variances": self.variances}

    @cached_property
    def coefficients(self) -> Array:
        return coefficients(self.weights, self.means, 1 / self.variances)

    def moments(self, frames: Array, order: int = 2, top: int = 0) -> Array:
        """Posterior-weighted sums, a row per Gaussian: [count, sum x, sum x^2] up to `order`.

        With `top`, only each frame's likeliest Gaussians share in it.
        """
        width = 1 + order * self.means.shape[1]
        if device() == "cpu" and not top:
            sums = np.zeros((width, len(self.weights))).T
            for expanded in self._expanded(frames):
                sums += posterior_sums(self.coefficients, expanded, width)
            return np.ascontiguousarray(sums)
        sums = to_device(np.zeros((len(self.weights), width)))
        for expanded, shares, totals, _ in self._blocks(frames, top):
            # Dividing the frames costs less than dividing the shares.
            sums += shares @ (expanded[:, :width] / totals[:, None])
        return to_numpy(sums)

    def posteriors(self, frames: Array) -> Array:
        blocks = [to_numpy(shares / totals).T for _, shares, totals, _ in self._blocks(frames)]
        return np.concatenate(blocks) if blocks else np.zeros((0, len(self.weights)), np.float32)

    def log_likelihoods(self, frames: Array, top: int = 0) -> Array:
        blocks = [to_numpy(likelihoods) for *_, likelihoods in self._blocks(frames, top)]
        return np.concatenate(blocks) if blocks else np.zeros(0, np.float32)

    def statistics(self, frames: Array, top: int = 0) -> Array:
        """A row per Gaussian: its count, then its summed deviations in standard deviations."""
        sums = self.moments(frames, order=1, top=top)
        sums[:, 1:] = (sums[:, 1:] - sums[:, :1] * self.means) / np.sqrt(self.variances)
        return sums.astype(np.float32)

    def adapted(self, frames: Array, relevance: float) -> Gmm:
        """With its means moved toward the frames by MAP."""
        offsets = map_offsets(self.statistics(frames), relevance)
        return Gmm(self.weights, self.means + offsets * np.sqrt(self.variances), self.variances)

    def _blocks(self, frames: Array, top: int = 0) -> Iterator[tuple[DeviceArray, ...]]:
        """Expanded frames, unscaled posteriors, their totals, and the frames' log-likelihoods.

        The posteriors have a row per Gaussian, since reducing over rows is what vectorises.
        """
        gaussians = to_device(self.coefficients)
        xp = namespace(gaussians)
        for expanded in self._expanded(frames):
            shares = gaussians @ expanded.T
            best = exponentiate(shares)
            if 0 < top < len(shares):
                shares[shares < xp.sort(shares, axis=0)[-top]] = math.exp(NEGLIGIBLE)
            totals = xp.ones_like(gaussians[:, 0]) @ shares
            yield expanded, shares, totals, best + xp.log(totals)

    def _expanded(self, frames: Array) -> Iterator[DeviceArray]:
        placed = to_device(frames)
        cells = 1 << 25 if device() == "cuda" else 1 << 17  # on a CPU, what its cache holds
        step = max(256, cells // max(self.coefficients.shape))
        return (expand(placed[start : start + step]) for start in range(0, len(frames), step))


def map_offsets(statistics: Array, relevance: float) -> Array:
    """How far MAP moves each mean, in standard deviations. Leading axes are kept."""
    return statistics[..., 1:] / (statistics[..., :1] + relevance)


def estimate(moments: Array, previous: Gmm) -> Gmm:
    """The M step. A Gaussian with too few frames keeps its place."""
    counts = moments[:, :1]
    means, squares = np.split(moments[:, 1:] / np.maximum(counts, 1e-10), 2, axis=1)
    weights = counts[:, 0] / counts.sum()
    overall = weights @ squares - (weights @ means) ** 2
    variances = np.maximum(squares - means**2, _floor(overall))
    enough = counts >= min(LEAST_FRAMES / 2, counts.max())
    weights = np.maximum(weights, 1e-8)
    return Gmm(
        weights / weights.sum(),
        np.where(enough, means, previous.means),
        np.where(enough, variances, previous.variances),
    )


def train_gmm(frames: Array, gaussians: int, iterations: int = 10, seed: int = 0) -> Gmm:
    """Grow from one Gaussian by splitting, then refine on ever more of the frames.

    Many quick EM steps, each on other frames, climb faster than a few on all of them.
    """
    most = max(1, len(frames) // LEAST_FRAMES)
    if gaussians > most:
        log.warning("%d frames hold %d Gaussians, not %d", len(frames), most, gaussians)
        gaussians = most
    random = np.random.default_rng(seed)
    frames = frames[random.permutation(len(frames))]
    spread = frames[:100_000].var(axis=0, dtype=np.float64)
    centre = frames[:100_000].mean(axis=0, dtype=np.float64)
    gmm = Gmm(np.ones(1), centre[None], np.maximum(spread, _floor(spread))[None])

    growing = np.geomspace(1, gaussians, min(20 + gaussians, 300)).round().astype(int)
    counts = np.maximum(STEP_PER_GAUSSIAN * growing, 2000).clip(max=len(frames))
    refining = np.geomspace(counts[-1], len(frames), iterations).round().astype(int)
    start = 0
    for size, count in zip_longest(growing, [*counts, *refining], fillvalue=gaussians):
        start = start if start + count <= len(frames) else 0
        gmm = _split(gmm, size - len(gmm.weights), random)
        gmm = estimate(gmm.moments(frames[start : start + count]), gmm)
        start += count
    return gmm


def _split(gmm: Gmm, count: int, random: np.random.Generator) -> Gmm:
    """Make two of each of the `count` heaviest Gaussians, a little apart."""
    heaviest = np.argsort(-gmm.weights, kind="stable")[:count]
    origins = np.concatenate([np.arange(len(gmm.weights)), heaviest])
    means, variances = gmm.means[origins], gmm.variances[origins]
    apart = random.normal(0, 0.2 * np.sqrt(gmm.variances[heaviest]))
    means[heaviest] -= apart
    means[len(gmm.weights) :] += apart
    return Gmm((gmm.weights / np.bincount(origins))[origins], means, variances)


def _floor(variances: Array) -> Array:
    """A constant dimension gets unit variance, and so counts for nothing."""
    return np.where(variances > 1e-8, VARIANCE_FLOOR * variances, 1.0)
