"""95% intervals by a bootstrap over speakers, whose trials are far from independent."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.evaluation.metrics import (
    SRE08,
    Costs,
    losses,
    measure,
    sorted_by_class,
    summarise,
    useful_thresholds,
)

RESAMPLES = 1000
FEWEST_RESAMPLES = 200
MOST_TRIAL_WEIGHINGS = 10**9
"""Long lists get fewer resamples."""

CELLS_AT_ONCE = 1 << 22


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


def detection_intervals(
    scores: Array,
    is_target: Array,
    speakers: Array,
    test_speakers: Array | None = None,
    costs: Costs = SRE08,
) -> dict[str, Estimate]:
    """Every metric of `measure`. Speakers are names or numbers, one per score and side."""
    resampled = _resample(scores, is_target, speakers, test_speakers, costs)
    values = measure(scores, is_target, costs)
    return {name: _estimate(value, resampled[name]) for name, value in values.items()}


def detection_difference(
    scores: Array,
    baseline: Array,
    is_target: Array,
    speakers: Array,
    test_speakers: Array | None = None,
    costs: Costs = SRE08,
) -> dict[str, Estimate]:
    """Each metric of `scores` minus that of `baseline`, on the same resamples."""
    values = [measure(each, is_target, costs) for each in (scores, baseline)]
    drawn = [
        _resample(each, is_target, speakers, test_speakers, costs) for each in (scores, baseline)
    ]
    return {
        name: _estimate(values[0][name] - values[1][name], drawn[0][name] - drawn[1][name])
        for name in values[0]
    }


def accuracy_interval(is_correct: Array, speakers: Array) -> Estimate:
    """In percent. For a paired difference, give one system's 0s and 1s minus the other's."""
    _, rows = np.unique(speakers, return_inverse=True)
    totals = np.stack([np.bincount(rows, is_correct), np.bincount(rows)], axis=1)
    step = max(1, CELLS_AT_ONCE // len(totals))
    sums = np.concatenate([draws @ totals for draws in _draws(len(totals), RESAMPLES, step)])
    return _estimate(100 * float(np.mean(is_correct)), 100 * sums[:, 0] / sums[:, 1])


def _resample(
    scores: Array, is_target: Array, speakers: Array, test_speakers: Array | None, costs: Costs
) -> dict[str, Array]:
    """Tally each pair of speakers once; a resample is then a weighted sum of the tallies."""
    scores, is_target = np.asarray(scores, dtype=float), np.asarray(is_target, dtype=bool)
    sides = np.concatenate([speakers, speakers if test_speakers is None else test_speakers])
    names, numbers = np.unique(sides, return_inverse=True)
    if len(names) < 3:  # every resample with both kinds of trial would be the list itself
        return defaultdict(lambda: np.zeros(0))
    one, other = np.sort(numbers.reshape(2, -1), axis=0)
    pairs, pair_of_trial = np.unique(one * len(names) + other, return_inverse=True)
    one, other = np.divmod(pairs, len(names))

    edges = useful_thresholds(*sorted_by_class(scores, is_target))
    tallies = [
        _tally(scores[rows], pair_of_trial[rows], len(pairs), edges, are_targets, costs)
        for rows, are_targets in ((is_target, True), (~is_target, False))
    ]
    resamples = min(RESAMPLES, max(FEWEST_RESAMPLES, MOST_TRIAL_WEIGHINGS // len(scores)))
    parts = []
    for draws in _draws(len(names), resamples, max(1, CELLS_AT_ONCE // len(scores) * 4)):
        weights = draws[:, one] * np.where(one == other, 1, draws[:, other])
        targets, nontargets = (np.ascontiguousarray(weights @ tally) for tally in tallies)
        has_both = targets[:, 2:].any(axis=1) & nontargets[:, 2:].any(axis=1)
        if has_both.any():
            targets, nontargets = targets[has_both], nontargets[has_both]
            parts.append(
                summarise(
                    targets[:, 2:], nontargets[:, 2:], targets[:, :2], nontargets[:, :2], costs
                )
            )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _tally(
    scores: Array, pairs: Array, count: int, edges: Array, are_targets: bool, costs: Costs
) -> Any:
    """A sparse row per pair: its two summed losses, then its trials between thresholds."""
    from scipy.sparse import coo_array

    bins = np.searchsorted(edges, scores, side="right")
    columns = np.concatenate([np.repeat([0, 1], len(scores)), 2 + bins])
    values = np.concatenate([*losses(scores, are_targets, costs), np.ones(len(scores))])
    return coo_array((values, (np.tile(pairs, 3), columns)), (count, len(edges) + 3)).tocsc()


def _draws(speakers: int, resamples: int, step: int) -> Iterator[Array]:
    """How often each resample holds each speaker, `step` resamples at a time."""
    random = np.random.default_rng(0)
    chances = np.full(speakers, 1 / speakers)
    for done in range(0, resamples, step):
        yield random.multinomial(speakers, chances, min(step, resamples - done)).astype(float)


def _estimate(value: float, resampled: Array) -> Estimate:
    """Widened, if need be, to hold the value: resampling biases the minimum costs downwards."""
    if not len(resampled):
        return Estimate(value, None, None)
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(value, min(low, value), max(high, value))
