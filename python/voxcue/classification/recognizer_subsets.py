"""How speaker identification by `mpm` depends on which recognisers it has, and on how many."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.classification.backends.phonotactic import Perplexity
from voxcue.kaldi.archives import Table

MOST_SUBSETS = 1000  # enough for every triple of 19
PROTOCOLS = ("distance-matched", "distance-mismatched")
ALL = "all"


class Accuracy(NamedTuple):
    """In percent, over the subsets that `recognizers` stands for."""

    protocol: str
    recognizers: str
    """One's language, or how many there are."""
    length: str
    distance: str
    mean: float
    least: float
    most: float


def compare(
    recordings: Sequence[Recording], strings: Table, names: Sequence[str]
) -> list[Accuracy]:
    """Rows have the labels `use`, `distance` and `length`. One without strings is an error."""
    speakers = sorted({r.speaker for r in recordings})
    distances = sorted({r.labels["distance"] for r in recordings}, key=float)
    enrolments = [r for r in recordings if r.labels["use"] == "enrol" and r.id in strings]
    tests = [r for r in recordings if r.labels["use"] == "test"]
    heard = np.array([r.id in strings for r in tests])
    values = [strings[r.id] for r in tests if r.id in strings]

    # By recogniser, the models' distance, test and speaker.
    matrix = np.zeros((len(names), len(distances), len(tests), len(speakers)), np.float32)
    for place, distance in enumerate(distances):
        own = [r for r in enrolments if r.labels["distance"] == distance]
        classes = np.searchsorted(speakers, [r.speaker for r in own])
        model = Perplexity().train([strings[r.id] for r in own], classes, classes)
        matrix[:, place, heard] = Perplexity().matrix(model, values).swapaxes(0, 1)

    truth = np.where(heard, np.searchsorted(speakers, [r.speaker for r in tests]), -1)
    own_distance = np.array([distances.index(r.labels["distance"]) for r in tests])
    singles = [(name, [[index]]) for index, name in enumerate(names)]
    sizes = [(str(size), subsets(len(names), size)) for size in range(1, len(names) + 1)]
    rows = []
    for name, chosen in singles + sizes:
        decided = np.array([_decide(matrix, subset, own_distance) for subset in chosen])
        for protocol, correct in zip(PROTOCOLS, (decided == truth).swapaxes(0, 1), strict=True):
            for length, distance, cell in _cells(tests, distances):
                rates = 100 * correct[:, cell].mean(axis=1)
                spread = (rates.mean(), rates.min(), rates.max())
                rows.append(Accuracy(protocol, name, length, distance, *spread))
    return rows


def subsets(count: int, size: int) -> list[list[int]]:
    """All of that size, or a sample where they are too many."""
    if math.comb(count, size) <= MOST_SUBSETS:
        return [list(subset) for subset in combinations(range(count), size)]
    random = np.random.default_rng(0)
    return [random.choice(count, size, replace=False).tolist() for _ in range(MOST_SUBSETS)]


def _decide(matrix: Array, subset: list[int], own_distance: Array) -> list[Array]:
    """The speaker of lowest mean perplexity, under each of the `PROTOCOLS`."""
    members = np.bincount(subset, minlength=len(matrix)).astype(matrix.dtype)
    sums = np.tensordot(members, matrix, axes=1)
    matched = sums[own_distance, np.arange(len(own_distance))]
    return [matched.argmin(axis=1), sums.min(axis=0).argmin(axis=1)]


def _cells(tests: Sequence[Recording], distances: list[str]) -> Iterator[tuple[str, str, Array]]:
    lengths, heard_at = np.array([(r.labels["length"], r.labels["distance"]) for r in tests]).T
    for length, distance in product(sorted(set(lengths), key=float), [ALL, *distances]):
        yield length, distance, (lengths == length) & ((heard_at == distance) | (distance == ALL))
