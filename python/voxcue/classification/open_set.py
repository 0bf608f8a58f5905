"""Whether a recording is of any known class at all, by how well it fits the likeliest."""

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.multiclass import MulticlassCombiner

KNOWN, UNKNOWN = 0, 1


def train_gate(
    fusion: MulticlassCombiner, others: Array, seconds: Array, are_absolute: Array
) -> MulticlassCombiner:
    """`others` are scores of recordings of no known class, and `seconds` their lengths.

    Without any, each training row stands in for one, as if its own class were unknown. That is
    true to life only for the systems that `are_absolute`.
    """
    likelihoods = fusion.log_likelihoods(fusion.held_out, fusion.seconds)
    known = fits(fusion.held_out, likelihoods)
    if len(others):
        unknown = fits(others, fusion.log_likelihoods(others, seconds))
    else:
        likelihoods[np.arange(len(known)), fusion.classes] = -np.inf
        unknown, seconds = fits(fusion.held_out, likelihoods), fusion.seconds
        known[:, ~are_absolute] = unknown[:, ~are_absolute] = np.nan
    classes = np.repeat([KNOWN, UNKNOWN], [len(known), len(unknown)])
    return MulticlassCombiner(np.vstack([known, unknown]), classes, np.r_[fusion.seconds, seconds])


def fits(scores: Array, likelihoods: Array) -> Array:
    """As the gate takes them: each system's score for the likeliest class, against 0."""
    best = scores[np.arange(len(scores)), :, likelihoods.argmax(axis=1)]
    return np.stack([best, 0 * best], axis=2)


def with_other(likelihoods: Array, gate: Array) -> Array:
    """One more column. An even mixture of the known classes is what the gate calls known."""
    mixture = np.logaddexp.reduce(likelihoods, axis=1) - np.log(likelihoods.shape[1])
    return np.column_stack([likelihoods, mixture + gate[:, UNKNOWN] - gate[:, KNOWN]])
