"""Joint factor analysis: a recording's means are offset by Vy + Dz for its speaker and Ux for its
channel, where y, z and x are standard normal and D is diagonal.

Statistics are as in `models.factors`. V, U and D are trained in turn, each on what is left.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.models.factors import Subspace, train_factors, without
from voxcue.models.gmm_bank import by_dimension
from voxcue.models.nap import speaker_sums


@dataclass(frozen=True)
class Jfa:
    voices: Array
    channels: Array
    """Both are [rank, Gaussians, dimensions]."""
    diagonal: Array
    """D squared: [Gaussians, dimensions]."""

    def arrays(self) -> Arrays:
        return {"voices": self.voices, "channels": self.channels, "diagonal": self.diagonal}

    @cached_property
    def _joint(self) -> Subspace:
        loadings = np.concatenate([self.voices, self.channels])
        return Subspace(loadings.reshape(len(loadings), self.diagonal.size, 1))

    def speaker_offsets(self, statistics: Array) -> Array:
        """The posterior mean of Vy + Dz for one recording, estimated jointly with its channel."""
        rows = by_dimension(statistics)
        counts, sums = rows.T
        variances = self.diagonal.ravel()
        discount = 1 / (1 + counts * variances)  # what integrating z out does to the evidence
        (factors,) = self._joint.factors((rows * discount[:, None])[None])
        residuals = sums - counts * self._joint.offsets(factors).ravel()
        own = (variances * discount * residuals).reshape(self.diagonal.shape)
        return Subspace(self.voices).offsets(factors[: len(self.voices)]) + own


def train_jfa(
    statistics: Array, speakers: Array, speaker_rank: int, channel_rank: int, iterations: int = 5
) -> Jfa:
    _, firsts, index, sessions = np.unique(
        speakers, return_index=True, return_inverse=True, return_counts=True
    )
    pooled = speaker_sums(statistics, speakers)[firsts]
    voices = train_factors(pooled, speaker_rank, iterations)
    rest = without(statistics, voices.offsets(voices.factors(pooled))[index])
    channels = train_factors(rest[sessions[index] > 1], channel_rank, iterations)
    rest = without(rest, channels.offsets(channels.factors(rest)))
    diagonal = train_diagonal(speaker_sums(rest, speakers)[firsts], iterations)
    return Jfa(voices.loadings, channels.loadings, diagonal)


def train_diagonal(statistics: Array, iterations: int) -> Array:
    """The variance of each mean's offset by EM, from that of a relevance factor of 16."""
    counts, sums = statistics[..., :1], statistics[..., 1:]
    variances = np.full(sums.shape[1:], 1 / 16, np.float32)
    for _ in range(iterations):
        uncertainty = variances / (1 + counts * variances)
        variances = (uncertainty + (uncertainty * sums) ** 2).mean(axis=0)
    return variances
