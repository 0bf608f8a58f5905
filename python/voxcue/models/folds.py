"""Dividing rows for cross-validation, and joining them into longer stretches."""

from collections.abc import Sequence

import numpy as np

from voxcue.arrays import Array


def assign_folds(classes: Array, groups: Array, count: int) -> Array:
    """Each row's fold. A group stays whole, and each class's groups are dealt out evenly."""
    names, owners = np.unique(groups, return_inverse=True)
    votes = np.zeros((len(names), classes.max() + 1), int)
    np.add.at(votes, (owners, classes), 1)
    shuffled = np.random.default_rng(0).permutation(len(names))
    dealt = np.lexsort((shuffled, votes.argmax(axis=1)))
    return (np.argsort(dealt) % count)[owners]


def balanced_weights(classes: Array) -> Array:
    """Weights with a mean of one that give every class the same total."""
    counts = np.bincount(classes)
    return len(classes) / (np.count_nonzero(counts) * counts[classes])


def runs(lengths: Sequence[float], target: float) -> list[range]:
    """Consecutive items whose lengths add up most nearly to `target`. A short rest is left out."""
    found, start, total = [], 0, 0.0
    for index, length in enumerate(lengths):
        total += length
        following = lengths[min(index + 1, len(lengths) - 1)]
        if total + following / 2 >= target:
            found.append(range(start, index + 1))
            start, total = index + 1, 0.0
    return found
