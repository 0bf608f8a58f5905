"""Moves the changes of talker from the edges of pieces to the frame.

A speaker network's vector of one talker suffers badly from a few frames of another's channel.
"""

import numpy as np

from voxcue.arrays import Array
from voxcue.models.filter_banks import KaldiBank

BANDS, ITERATIONS = 20, 4
SHRINKAGE = 0.3
"""Toward the covariance of all frames."""
MOST_EVIDENCE = 5
"""Of one frame, in nats."""
EVIDENCE_FRAMES = 41
SHORTEST_TURN = 25
"""Frames. A briefer one is more likely an odd sound."""
TRUST, REACH = 0.25, 151
"""Nats a frame for the talker that was given, fading over so many frames."""
BLOCK = 60
"""Seconds, so that a long recording's spectra are never all in memory."""


def resegment(talker: Array, samples: Array, rate: int) -> Array:
    """Each frame's talker, by a Gaussian of each one's spectra. The samples are of those frames."""
    spectra, numbers = _spectra(samples, rate)[: len(talker)], range(talker.max() + 1)
    pooled = np.cov(spectra.T) + 1e-3 * np.eye(BANDS)
    given = TRUST * _smoothed(np.equal.outer(numbers, talker), REACH)
    for _ in range(ITERATIONS):
        fits = np.array([_log_likelihoods(spectra, talker == n, pooled) for n in numbers])
        evidence = np.maximum(fits - fits.max(axis=0), -MOST_EVIDENCE)
        moved = np.argmax(_smoothed(evidence, EVIDENCE_FRAMES) + given, axis=0)
        moved = _smoothed(np.equal.outer(numbers, moved), 2 * SHORTEST_TURN + 1).argmax(axis=0)
        if np.bincount(moved, minlength=len(numbers)).min() < REACH:
            break
        talker = moved
    return talker


def _spectra(samples: Array, rate: int) -> Array:
    bank, block, margin = KaldiBank(rate, BANDS, scale=1 / samples.std()), BLOCK * rate, rate // 50
    padded = np.pad(samples, (margin // 2, margin))
    blocks = (padded[start : start + block + margin] for start in range(0, len(samples), block))
    return np.concatenate([bank.logs(each) for each in blocks])


def _log_likelihoods(spectra: Array, is_own: Array, pooled: Array) -> Array:
    own = spectra[is_own]
    root = np.linalg.cholesky((1 - SHRINKAGE) * np.cov(own.T) + SHRINKAGE * pooled)
    whitened = (spectra - own.mean(axis=0)) @ np.linalg.inv(root).T
    return -np.square(whitened).sum(axis=1) / 2 - np.log(root.diagonal()).sum()


def _smoothed(rows: Array, frames: int) -> Array:
    return np.array([np.convolve(row, np.full(frames, 1 / frames), "same") for row in rows])
