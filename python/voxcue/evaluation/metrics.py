"""Detection errors and costs. Scores are natural-log likelihood ratios, higher for targets."""

import math
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError

TINY = 1e-30


@dataclass(frozen=True)
class Costs:
    p_target: float = 0.01
    miss: float = 10.0
    false_alarm: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.p_target < 1 and self.false_alarm > 0 and 0 < self.odds < math.inf):
            raise VoxcueError(f"{self}: give a prior between 0 and 1, and costs above 0")

    @property
    def odds(self) -> float:
        """What the miss rate weighs against the false-alarm rate."""
        return self.p_target * self.miss / ((1 - self.p_target) * self.false_alarm)

    @property
    def threshold(self) -> float:
        return -math.log(self.odds)

    def of(self, misses: Array, false_alarms: Array) -> Array:
        """The cost of these rates, where deciding without listening costs 1."""
        return (self.odds * misses + false_alarms) / min(self.odds, 1)


SRE08 = Costs()


def measure(scores: Array, is_target: Array, costs: Costs = SRE08) -> dict[str, float]:
    """eer (in percent, on the ROC's convex hull), min_dcf, act_dcf, cllr and min_cllr."""
    targets, nontargets = sorted_by_class(scores, is_target)
    edges = useful_thresholds(targets, nontargets)
    figures = summarise(
        _counts(targets, edges)[None],
        _counts(nontargets, edges)[None],
        np.array([[loss.sum() for loss in losses(targets, True, costs)]]),
        np.array([[loss.sum() for loss in losses(nontargets, False, costs)]]),
        costs,
    )
    return {name: float(values[0]) for name, values in figures.items()}


def eer(scores: Array, is_target: Array) -> float:
    return measure(scores, is_target)["eer"]


def det_points(scores: Array, is_target: Array) -> tuple[Array, Array]:
    """False-alarm and miss rates, from (1, 0) to (0, 1), at every corner of the DET curve."""
    targets, nontargets = sorted_by_class(scores, is_target)
    edges = useful_thresholds(targets, nontargets)
    misses, false_alarms = _rates(
        _counts(targets, edges) / len(targets), _counts(nontargets, edges) / len(nontargets)
    )
    return false_alarms, misses


def sorted_by_class(scores: Array, is_target: Array) -> tuple[Array, Array]:
    scores, is_target = np.asarray(scores, dtype=float), np.asarray(is_target, dtype=bool)
    if is_target.all() or not is_target.any():
        raise VoxcueError("errors are measured on both target and nontarget trials: give both")
    if not np.isfinite(scores).all():
        raise VoxcueError("some scores are not finite numbers")
    return np.sort(scores[is_target]), np.sort(scores[~is_target])


def useful_thresholds(targets: Array, nontargets: Array) -> Array:
    """The lowest target of each run of targets: no other threshold is ever the best."""
    _, firsts = np.unique(np.searchsorted(nontargets, targets), return_index=True)
    return targets[firsts]


def losses(scores: Array, are_targets: bool, costs: Costs) -> tuple[Array, Array]:
    """Whether each score leads to the wrong decision, and its logarithmic loss."""
    is_wrong = (scores >= costs.threshold) != are_targets
    return is_wrong, np.logaddexp(0, -scores if are_targets else scores)


def summarise(
    targets: Array, nontargets: Array, target_losses: Array, nontarget_losses: Array, costs: Costs
) -> dict[str, Array]:
    """Every metric for each row of counts between thresholds, and of summed `losses`."""
    target_total, nontarget_total = targets.sum(1, keepdims=True), nontargets.sum(1, keepdims=True)
    targets, nontargets = targets / target_total, nontargets / nontarget_total
    missed, target_loss = (target_losses / target_total).T
    accepted, nontarget_loss = (nontarget_losses / nontarget_total).T

    # Spreading each pool's trials evenly over it turns the ROC into its convex hull.
    shares = targets + nontargets + TINY
    posteriors = _pool_adjacent_violators(targets / shares, shares)
    misses, false_alarms = _rates(shares * posteriors, shares * (1 - posteriors))
    entropy = -sum(p * np.log2(p + TINY) for p in (posteriors, 1 - posteriors))
    return {
        "eer": 100 * _crossing(misses, false_alarms),
        "min_dcf": costs.of(*_rates(targets, nontargets)).min(axis=1),
        "act_dcf": costs.of(missed, accepted),
        "cllr": (target_loss + nontarget_loss) / (2 * math.log(2)),
        "min_cllr": (shares * entropy).sum(axis=1) / 2,
    }


def _counts(ordered: Array, edges: Array) -> Array:
    return np.diff(np.searchsorted(ordered, edges), prepend=0, append=len(ordered))


def _rates(targets: Array, nontargets: Array) -> tuple[Array, Array]:
    misses = np.cumulative_sum(targets, axis=-1, include_initial=True)
    false_alarms = np.cumulative_sum(nontargets[..., ::-1], axis=-1, include_initial=True)
    return misses, false_alarms[..., ::-1]


def _pool_adjacent_violators(posteriors: Array, weights: Array) -> Array:
    """Make each row rise. Lifting each above the last lets one call fit them all."""
    from scipy.optimize import isotonic_regression

    lifts = 2.0 * np.arange(len(posteriors))[:, None]
    fitted = isotonic_regression((posteriors + lifts).ravel(), weights=weights.ravel()).x
    return np.clip(fitted.reshape(posteriors.shape) - lifts, 0, 1)


def _crossing(misses: Array, false_alarms: Array) -> Array:
    gaps = misses - false_alarms
    rows, after = np.arange(len(gaps)), np.argmax(gaps >= 0, axis=1)
    share = gaps[rows, after] / (gaps[rows, after] - gaps[rows, after - 1])
    return share * misses[rows, after - 1] + (1 - share) * misses[rows, after]
