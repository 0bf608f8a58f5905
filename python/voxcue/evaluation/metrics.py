"""Detection errors and costs. Scores are natural-log likelihood ratios, higher for targets."""

import math

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError
from voxcue.evaluation.costs import SRE08, Costs

TINY = 1e-30


def measure(
    scores: Array, is_target: Array, costs: Costs = SRE08, weights: Array | None = None
) -> dict[str, float]:
    """eer (in percent, on the ROC's convex hull), min_dcf, act_dcf, cllr and min_cllr."""
    classes = sorted_by_class(scores, is_target)
    edges = useful_thresholds(*classes)
    counts, sums = [], []
    for own, are_targets in zip(classes, (True, False), strict=True):
        if weights is None:
            counts.append(_counts(own, edges)[None])
            sums.append(np.array([[loss.sum() for loss in losses(own, are_targets, costs)]]))
        else:
            rows = is_target == are_targets
            bins = np.searchsorted(edges, scores[rows], side="right")
            counts.append(np.bincount(bins, weights[rows], len(edges) + 1)[None])
            sums.append(np.array([losses(scores[rows], are_targets, costs)]) @ weights[rows])
    figures = summarise(counts[0], counts[1], sums[0], sums[1], costs)
    return {name: float(values[0]) for name, values in figures.items()}


def equalising_weights(partitions: Array, is_target: Array) -> Array:
    """Each partition's targets weigh as much as any other's, and so do its nontargets."""
    cells = 2 * partitions + is_target
    return 1 / np.bincount(cells)[cells]


def looks_reversed(scores: Array, is_target: Array, error_rate: float) -> bool:
    """Whether scores with this EER would be clearly better with the other sign."""
    return error_rate > 40 and eer(-scores, is_target) < error_rate - 10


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
    """What each score's decision costs, and its logarithmic loss."""
    points, errors = costs.points, np.zeros(len(scores))
    for point in points:
        cost = point.of(float(are_targets), float(not are_targets)) / len(points)
        errors[(scores >= point.threshold) != are_targets] += cost
    return errors, np.logaddexp(0, -scores if are_targets else scores)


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
    rates = _rates(targets, nontargets)
    return {
        "eer": 100 * _crossing(misses, false_alarms),
        "min_dcf": np.mean([point.of(*rates).min(axis=1) for point in costs.points], axis=0),
        "act_dcf": missed + accepted,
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
