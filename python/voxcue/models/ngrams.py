"""From n-gram counts to vectors.

A recording's counts are a matrix with a row per n-gram that occurs in it: its code, then its count.
"""

from collections.abc import Sequence

import numpy as np

from voxcue.arrays import Array


def commonest_ngrams(counts: Sequence[Array], most: int) -> Array:
    """The sorted codes of up to `most` n-grams with the highest total count."""
    rows = np.concatenate(counts)
    codes, places = np.unique(rows[:, 0], return_inverse=True)
    totals = np.bincount(places, weights=rows[:, 1])
    return np.sort(codes[np.argsort(-totals, kind="stable")[:most]])


def ngram_frequencies(counts: Sequence[Array], codes: Array) -> Array:
    """A row per recording: the share of all its n-grams that each of `codes` makes up."""
    frequencies = np.zeros((len(counts), len(codes)), np.float32)
    for row, (found, amounts) in zip(frequencies, map(np.transpose, counts), strict=True):
        places = np.searchsorted(codes, found).clip(max=len(codes) - 1)
        chosen = codes[places] == found
        row[places[chosen]] = amounts[chosen] / amounts.sum()
    return frequencies
