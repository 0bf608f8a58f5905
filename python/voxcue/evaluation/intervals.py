"""95% intervals that hold with few speakers and few errors.

Resampling alone cannot show errors that a small list happens to lack. So, as in Clopper and
Pearson's interval, each end allows for one more bad or good recording than was seen.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.evaluation.costs import SRE08, Costs
from voxcue.evaluation.metrics import measure
from voxcue.evaluation.resampling import Bootstrap

TAIL = 0.025
FEWEST_SPEAKERS = 3
MOST_PER_SPEAKER = 100
"""More words of the same speakers make an unseen bad speaker no rarer."""
WORST = {"eer": 100.0, "min_dcf": 1.0, "act_dcf": 1e6, "cllr": 1e6, "min_cllr": 1.0}
"""The actual costs have no bound worth the name."""
BITS_OF_AN_ERROR = 3
REACH_OF_CLLR = (0, 0.2), (1, 3)
"""By min Cllr: a weaker system's worst errors lie further out. Both were set by simulation."""


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


class Figure(NamedTuple):
    """One metric of one system, with what its intervals are made from."""

    value: float
    resampled: Array
    speakers: int
    share: float
    """Of the trials, that one recording has."""
    recording: float
    """How much a bad one would add."""
    worst: float
    reach: float
    """How many times that the worst recordings add."""

    @property
    def unbiased(self) -> float:
        """The best threshold flatters a list as much as it flatters each resample of it."""
        return self.value + max(0, self.value - float(self.resampled.mean()))

    def estimate(self) -> Estimate:
        if self.speakers < FEWEST_SPEAKERS:
            return Estimate(self.value, None, None)
        variance = _widened(self.resampled.var(), self.speakers) / self.worst**2
        step, rate = self.recording / self.worst, self.unbiased / self.worst
        low = _lower_end(self.value / self.worst, variance, min(step, self.share))
        # Where the errors seen come in clumps, so may those that were not.
        clump = variance / rate if rate > 0 else 0
        high = 1 - _lower_end(1 - rate, variance, self.reach * step + clump)
        return Estimate(
            self.value, min(self.value, self.worst * low), max(self.value, self.worst * high)
        )

    def unlikeness(self, other: Figure) -> float:
        """From 0 where two systems err on the same speakers alike, to 1 where they do not."""
        apart = self.resampled.var() + other.resampled.var()
        return min(1, (self.resampled - other.resampled).var() / apart) if apart > 1e-20 else 0

    def minus(self, other: Figure, unlikeness: float) -> Estimate:
        value, unbiased = self.value - other.value, self.unbiased - other.unbiased
        if self.speakers < FEWEST_SPEAKERS:
            return Estimate(value, None, None)
        seen = _widened((self.resampled - other.resampled).var(), self.speakers)
        room = self.worst - min(self.value, other.value)
        unseen = max(unlikeness, self.unlikeness(other)) * min(self.recording, room / 2) ** 2
        margin = 1.96 * math.sqrt(seen + unseen)
        low, high = min(value, unbiased) - margin, max(value, unbiased) + margin
        return Estimate(value, max(low, min(value, -self.worst)), min(high, max(value, self.worst)))


def differences(ours: Mapping[str, Figure], theirs: Mapping[str, Figure]) -> dict[str, Estimate]:
    """Unseen errors are taken to differ as the seen ones do, which Cllr shows even for none."""
    unlikeness = ours["cllr"].unlikeness(theirs["cllr"])
    return {name: ours[name].minus(theirs[name], unlikeness) for name in ours}


def detection_figures(scores: Array, bootstrap: Bootstrap, costs: Costs) -> dict[str, Figure]:
    values = measure(scores, bootstrap.is_target, costs, bootstrap.weights)
    sizes = [bootstrap.sizes(are_targets) for are_targets in (True, False)]
    miss, alarm = (_recording(pairs, trials) for _, pairs, trials in sizes)
    rate = math.hypot(miss, alarm) / 2
    cost = float(np.mean([math.hypot(p.of(miss, 0), p.of(0, alarm)) for p in costs.points]))
    bits, reach = BITS_OF_AN_ERROR * rate, float(np.interp(values["min_cllr"], *REACH_OF_CLLR))
    added = {"eer": 100 * rate, "min_dcf": cost, "act_dcf": cost, "cllr": bits, "min_cllr": bits}
    resampled, speakers = bootstrap.figures(scores, costs), min(count for count, _, _ in sizes)
    reaches = {"cllr": reach, "min_cllr": reach}
    return {
        m: Figure(value, resampled[m], speakers, rate, added[m], WORST[m], reaches.get(m, 1))
        for m, value in values.items()
    }


def detection_intervals(
    scores: Array,
    is_target: Array,
    speakers: Array,
    test_speakers: Array | None = None,
    costs: Costs = SRE08,
) -> dict[str, Estimate]:
    """Every metric of `measure`. Speakers are names or numbers, one per score and side."""
    figures = detection_figures(scores, Bootstrap(is_target, speakers, test_speakers), costs)
    return {name: figure.estimate() for name, figure in figures.items()}


def detection_difference(
    scores: Array,
    baseline: Array,
    is_target: Array,
    speakers: Array,
    test_speakers: Array | None = None,
    costs: Costs = SRE08,
) -> dict[str, Estimate]:
    """Each metric of `scores` minus that of `baseline`, on the same resamples."""
    bootstrap = Bootstrap(is_target, speakers, test_speakers)
    ours, theirs = (detection_figures(each, bootstrap, costs) for each in (scores, baseline))
    return differences(ours, theirs)


def accuracy_interval(is_correct: Array, speakers: Array) -> Estimate:
    """In percent. Values may pass 0 or 1, as errors per word do."""
    values, rows = np.asarray(is_correct, dtype=float), np.unique(speakers, return_inverse=True)[1]
    mean, count = float(values.mean()), int(rows.max()) + 1
    if count < FEWEST_SPEAKERS:
        return Estimate(100 * mean, None, None)
    lowest = min(0, values.min())
    span = max(1, values.max()) - lowest
    excess = np.bincount(rows, values - mean) / (span * len(values))
    variance = _widened(float(excess @ excess), count)
    share = _recording(count, min(len(values), MOST_PER_SPEAKER * count)) / span
    rate = (mean - lowest) / span
    ends = _lower_end(rate, variance, share), 1 - _lower_end(1 - rate, variance, share)
    return Estimate(100 * mean, *(100 * float(lowest + span * end) for end in ends))


def _recording(speakers: int, trials: float) -> float:
    """The share of trials that go wrong together: between one trial's and one speaker's."""
    return 1 / math.sqrt(speakers * trials)


def _widened(variance: float, speakers: int) -> float:
    """For having been estimated from so few, as Student's t does."""
    from scipy.special import ndtri, stdtrit

    return variance * speakers / (speakers - 1) * (stdtrit(speakers - 1, TAIL) / ndtri(TAIL)) ** 2


def _lower_end(rate: float, variance: float, share: float) -> float:
    """Of a beta distribution with the rate's moments, after one more `share` of trials at 0."""
    from scipy.special import betaincinv

    if rate < 1e-15:
        return 0.0
    rate = min(rate, 1)
    mean = rate / (1 + share)
    variance = (variance + (mean * share) ** 2) / (1 + 2 * share)
    size = max(mean * (1 - mean) / variance - 1, 0.1)
    return min(rate, float(betaincinv(size * mean, size * (1 - mean), TAIL)))
