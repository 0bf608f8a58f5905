"""Expected n-gram counts over the paths of a lattice.

A lattice is a matrix with a row per arc: source, target, label, cost. Costs are negative log
weights. Every arc leads to a later state; paths run from state 0 to the last. The arcs into the
last state, and no others, have the label `END`.
"""

import math
from collections.abc import Iterable

import numpy as np

from voxcue.arrays import Array

END = -1


def arc_posteriors(lattice: Array) -> Array:
    """The share of all paths' weight that passes through each arc."""
    sources, targets = lattice[:, :2].T.astype(int)
    weights, last = -lattice[:, 3].astype(float), targets.max()
    order = np.argsort(sources, kind="stable")
    arcs = list(zip(*(part[order].tolist() for part in (sources, targets, weights)), strict=True))
    forward = _sweep(arcs, 0, last + 1)
    backward = _sweep(((t, s, weight) for s, t, weight in reversed(arcs)), last, last + 1)
    return np.exp(forward[sources] + weights + backward[targets] - forward[last])


def expected_ngrams(lattice: Array, labels: int) -> Array:
    """Counts of 1-, 2- and 3-grams, indexed by code: labels plus one, as digits in that base."""
    posteriors = arc_posteriors(lattice)
    sources, targets, symbols = lattice[:, :3].T.astype(int)
    states = targets.max() + 1
    # Given a state, what came before it and what comes after are independent.
    onward = posteriors / np.bincount(sources, posteriors)[sources].clip(min=1e-300)
    arriving, leaving = np.zeros((2, states, labels + 1))
    np.add.at(arriving, (targets, symbols + 1), posteriors)
    np.add.at(leaving, (sources, symbols + 1), onward)
    arriving, leaving = arriving[:, 1:], leaving[:, 1:]

    counts = np.zeros((labels + 1,) * 3)
    counts[0, 0, 1:] = arriving.sum(axis=0)
    counts[0, 1:, 1:] = arriving.T @ leaving
    for label in range(labels):
        middle = symbols == label
        before = arriving[sources[middle]] * onward[middle, None]
        counts[1:, label + 1, 1:] = before.T @ leaving[targets[middle]]
    return counts.ravel()


def _sweep(arcs: Iterable[tuple[int, int, float]], start: int, states: int) -> Array:
    """The log of the summed weight of the paths from `start` to each state."""
    totals = [-math.inf] * states
    totals[start] = 0.0
    for source, target, weight in arcs:
        new, old = totals[source] + weight, totals[target]
        totals[target] = max(new, old) + math.log1p(math.exp(-abs(new - old)))
    return np.array(totals)
