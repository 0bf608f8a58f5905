"""A bootstrap over speakers, whose trials are far from independent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from voxcue.arrays import Array
from voxcue.evaluation.costs import Costs
from voxcue.evaluation.metrics import losses, sorted_by_class, summarise, useful_thresholds

RESAMPLES = 1000
FEWEST_RESAMPLES = 200
MOST_TRIAL_WEIGHINGS = 10**8
"""Long lists get fewer resamples."""

CELLS_AT_ONCE = 1 << 22


class Bootstrap:
    """Every system on one list gets the same resamples, so that they can be paired."""

    def __init__(
        self,
        is_target: Array,
        speakers: Array,
        test_speakers: Array | None,
        weights: Array | None = None,
    ) -> None:
        self.is_target = np.asarray(is_target, dtype=bool)
        self.weights = weights
        sides = np.concatenate([speakers, speakers if test_speakers is None else test_speakers])
        names, numbers = np.unique(sides, return_inverse=True)
        self.speakers = len(names)
        one, other = np.sort(numbers.reshape(2, -1), axis=0)
        pairs, self.pair_of_trial = np.unique(one * len(names) + other, return_inverse=True)
        self.one, self.other = np.divmod(pairs, len(names))

    def sizes(self, are_targets: bool) -> tuple[int, int, float]:
        """How many speakers, pairs of them and equally weighted trials one class amounts to."""
        rows = self.is_target == are_targets
        used, weights = np.flatnonzero(np.bincount(self.pair_of_trial[rows])), self._weights(rows)
        speakers = len(np.union1d(self.one[used], self.other[used]))
        return speakers, len(used), weights.sum() ** 2 / (weights @ weights)

    def figures(self, scores: Array, costs: Costs) -> dict[str, Array]:
        """Tally each pair of speakers once; a resample is then a weighted sum of the tallies."""
        scores = np.asarray(scores, dtype=float)
        edges = useful_thresholds(*sorted_by_class(scores, self.is_target))
        tallies = [self._tally(scores, edges, are_targets, costs) for are_targets in (True, False)]
        resamples = min(RESAMPLES, max(FEWEST_RESAMPLES, MOST_TRIAL_WEIGHINGS // len(scores)))
        parts = []
        for draws in _draws(self.speakers, resamples, max(1, CELLS_AT_ONCE // len(self.one))):
            # A last speaker, who is in every resample once, is the partner in target trials.
            by_speaker = np.vstack([draws.T, np.ones(len(draws))])
            copies = (
                by_speaker[self.one] * by_speaker[np.where(self.one == self.other, -1, self.other)]
            )
            targets, nontargets = (np.ascontiguousarray((tally @ copies).T) for tally in tallies)
            has_both = targets[:, 2:].any(axis=1) & nontargets[:, 2:].any(axis=1)
            if has_both.any():
                targets, nontargets = targets[has_both], nontargets[has_both]
                counts = targets[:, 2:], nontargets[:, 2:]
                parts.append(summarise(*counts, targets[:, :2], nontargets[:, :2], costs))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _weights(self, rows: Array) -> Array:
        return np.ones(np.count_nonzero(rows)) if self.weights is None else self.weights[rows]

    def _tally(self, scores: Array, edges: Array, are_targets: bool, costs: Costs) -> Any:
        """A sparse column per pair: its two summed losses, then its trials between thresholds."""
        from scipy.sparse import coo_array

        rows = self.is_target == are_targets
        scores, weights, pairs = scores[rows], self._weights(rows), self.pair_of_trial[rows]
        bins = np.searchsorted(edges, scores, side="right")
        places = np.concatenate([np.repeat([0, 1], len(scores)), 2 + bins])
        values = np.concatenate([weights * x for x in (*losses(scores, are_targets, costs), 1)])
        shape = len(edges) + 3, len(self.one)
        return coo_array((values, (places, np.tile(pairs, 3))), shape).tocsc()


def _draws(speakers: int, resamples: int, step: int) -> Iterator[Array]:
    """How often each resample holds each speaker, `step` resamples at a time."""
    random = np.random.default_rng(0)
    chances = np.full(speakers, 1 / speakers)
    for done in range(0, resamples, step):
        yield random.multinomial(speakers, chances, min(step, resamples - done)).astype(float)
