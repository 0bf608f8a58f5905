"""Finds each wanted trial among a score file's, whatever their order."""

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.trials import Trials


class Join:
    rows: Array | slice
    """For each wanted trial, its place among those offered."""
    missing: Array
    repeats: Array
    """Two rows of places, where a wanted trial is offered again."""

    def __init__(self, offered: Trials, wanted: Trials) -> None:
        enrol = _positions(offered.enrol_ids, wanted.enrol_ids)[offered.enrol]
        test = _test_positions(offered, wanted)[offered.test]
        self.rows, self.missing, self.repeats = slice(None), np.zeros(0, int), np.zeros((2, 0), int)
        if np.array_equal(enrol, wanted.enrol) and np.array_equal(test, wanted.test):
            return
        width = np.int64(len(wanted.test_ids))
        numbers = np.where((enrol < 0) | (test < 0), -1, enrol * width + test)
        del offered, enrol, test
        order = np.argsort(numbers)
        numbers = numbers[order]
        again = np.flatnonzero((numbers[1:] == numbers[:-1]) & (numbers[1:] >= 0))
        sought = wanted.enrol * width + wanted.test
        found = _search(numbers, sought)
        self.missing = np.flatnonzero(numbers[found] != sought)
        self.rows, self.repeats = order[found], order[np.stack([again, again + 1])]


def _test_positions(offered: Trials, wanted: Trials) -> Array:
    """A file with one side throughout may meet ids with `_A` at their end, or without."""
    spelled = [t.test_ids + f"_{t.side}" if t.side else t.test_ids for t in (offered, wanted)]
    positions = _positions(*spelled)
    if bool(offered.side) != bool(wanted.side) and (positions < 0).all():
        return _positions(offered.test_ids, wanted.test_ids)
    return positions


def _positions(names: Array, among: Array) -> Array:
    if np.array_equal(names, among):
        return np.arange(len(names), dtype=np.int32)
    index = {name: position for position, name in enumerate(among)}
    return np.array([index.get(name, -1) for name in names], dtype=np.int32)


def _search(ordered: Array, wanted: Array) -> Array:
    """Sorting first makes millions of look-ups many times quicker."""
    order = np.argsort(wanted)
    rows = np.empty_like(order)
    rows[order] = np.searchsorted(ordered[:-1], wanted[order])
    return rows
