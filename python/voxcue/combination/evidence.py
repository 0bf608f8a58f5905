"""How much dev trials can show. Trials of one speaker are dependent, so speakers are counted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.trials import ScoredTrials, Scores

TRIALS_EACH = 8
"""One speaker's target trials, or one pair's nontarget trials, count as at most this many."""
UNCHANGED = 0.8
"""Up to this share of a bound, ratios stay as they are."""
RARE = 0.01


class Bounds(NamedTuple):
    """Empirical lower and upper bounds of a log-likelihood ratio.

    Were the next trial misleading, one in n + 1 would be: n trials support no more than that.
    """

    lower: float
    upper: float

    @classmethod
    def of(cls, dev: ScoredTrials) -> Bounds:
        pairs = np.sort(dev.speakers, axis=1).astype(np.int64) @ [1 << 32, 1]
        counts = [
            np.unique(pairs[own], return_counts=True)[1] for own in (dev.is_target, ~dev.is_target)
        ]
        targets, nontargets = (max(int(n.clip(max=TRIALS_EACH).sum()), 1) for n in counts)
        return cls(-float(np.log1p(targets)), float(np.log1p(nontargets)))

    @classmethod
    def of_each(cls, ratios: Scores, dev: ScoredTrials) -> dict[str, Bounds]:
        """By name, from the trials that each has a ratio for."""
        keyed = replace(dev, scores={})
        return {name: cls.of(keyed[~np.isnan(own)]) for name, own in ratios.items()}

    def apply(self, ratios: Array) -> Array:
        """Bent, not clipped, so that trials keep their order."""
        bound = np.where(ratios < 0, self.lower, self.upper)
        excess = np.maximum(ratios / bound - UNCHANGED, 0)
        bent = bound * (UNCHANGED + excess / (1 + excess / (1 - UNCHANGED)))
        return np.where(excess > 0, bent, ratios)


def usual_range(measure: Array) -> tuple[float, float]:
    """The range of a measure that dev has evidence about: all but its rarest values."""
    low, high = np.nanquantile(measure, [RARE, 1 - RARE])
    return float(low), float(high)


def doubt(speakers: int) -> float:
    """The penalty on squared ratios: ruling with 2 dev speakers, and next to nothing with 20.

    The constants here were chosen on small draws of real speakers: see benchmarks/few_speakers.py.
    """
    return 0.6 ** (speakers - 1)


def contenders(scores: Array, dev: ScoredTrials) -> Array:
    """Which columns may be combined: few speakers cannot show that a far weaker system helps."""
    found = _separations(scores, dev.is_target)
    share = 0.8 / (1 + (dev.target_speakers / 10) ** 2)
    return found >= min(share * found.max(), found.max() - 1)


def _separations(scores: Array, is_target: Array) -> Array:
    """d' of each column: unlike an error rate, it still ranks systems that make no error on dev."""
    targets, nontargets = scores[is_target], scores[~is_target]
    spread = np.sqrt((targets.var(axis=0) + nontargets.var(axis=0)) / 2)
    return (targets.mean(axis=0) - nontargets.mean(axis=0)) / (spread + 1e-10)
