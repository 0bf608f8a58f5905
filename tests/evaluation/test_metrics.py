import numpy as np
import pytest
from llreval.quick_eval import scoreslabels_2_eer_cllr_mincllr
from sklearn.metrics import roc_curve

from voxcue.errors import VoxcueError
from voxcue.evaluation.costs import Costs
from voxcue.evaluation.metrics import det_points, measure


def made_up(seed):
    """Of any size, balance and separation, with many ties for every other seed."""
    random = np.random.default_rng(seed)
    is_target = random.random(random.integers(2, 2000)) < random.uniform(0.02, 0.9)
    is_target[:2] = True, False
    scores = random.normal(0, 2, len(is_target)) + random.uniform(-1, 9) * is_target
    return scores.round() if seed % 2 else scores, is_target


@pytest.mark.parametrize("seed", range(20))
def test_eer_and_cllr_agree_with_llreval(seed):
    scores, is_target = made_up(seed)
    figures = measure(scores, is_target)
    expected = scoreslabels_2_eer_cllr_mincllr(scores, is_target.astype(int))
    found = figures["eer"] / 100, figures["cllr"], figures["min_cllr"]
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("prior", "miss", "false_alarm"), [(0.01, 10, 1), (0.9, 1, 2)])
def test_costs_agree_with_the_definition(seed, prior, miss, false_alarm):
    scores, is_target = made_up(seed)
    weights = np.array([prior * miss, (1 - prior) * false_alarm])
    alarms, hits, _ = roc_curve(is_target, scores)
    accepted = scores >= np.log(weights[1] / weights[0])
    actual = [np.mean(~accepted[is_target]), np.mean(accepted[~is_target])]
    figures = measure(scores, is_target, Costs(prior, miss, false_alarm))
    assert figures["min_dcf"] == pytest.approx(min(weights @ [1 - hits, alarms]) / min(weights))
    assert figures["act_dcf"] == pytest.approx(weights @ actual / min(weights))


@pytest.mark.parametrize("seed", range(10))
def test_discrimination_ignores_order_and_calibration(seed):
    scores, is_target = made_up(seed)
    order = np.random.default_rng(seed).permutation(len(scores))
    plain, warped = measure(scores, is_target), measure(scores[order] ** 3 - 5, is_target[order])
    for name in ("eer", "min_dcf", "min_cllr"):
        assert warped[name] == pytest.approx(plain[name])
    assert plain["min_dcf"] <= plain["act_dcf"] + 1e-12
    assert plain["min_cllr"] <= plain["cllr"] + 1e-12


@pytest.mark.parametrize("pattern", ["11110000", "00001111", "01011001"])
def test_scores_of_no_evidence(pattern):
    figures = measure(np.zeros(8), np.array([*pattern]) == "1")
    assert figures == {"eer": 50, "min_dcf": 1, "act_dcf": 1, "cllr": 1, "min_cllr": 1}


def test_perfect_and_huge_scores():
    figures = measure(np.array([1e6, -1e6]), np.array([True, False]))
    assert set(map(repr, figures.values())) == {"0.0"}


@pytest.mark.parametrize("seed", range(4))
def test_det_points_lie_on_the_roc_and_hold_its_best(seed):
    scores, is_target = made_up(seed)
    alarms, hits, _ = roc_curve(is_target, scores, drop_intermediate=False)
    points = np.stack(det_points(scores, is_target), axis=1)
    roc = np.stack([alarms, 1 - hits], axis=1)
    assert np.abs(points[:, None] - roc).sum(axis=2).min(axis=1).max() < 1e-9
    assert (points <= roc[:, None] + 1e-9).all(axis=2).any(axis=1).all()


def test_what_cannot_be_measured_is_refused():
    with pytest.raises(VoxcueError, match="both"):
        measure(np.zeros(2), np.ones(2, bool))
    with pytest.raises(VoxcueError, match="finite"):
        measure(np.array([0, np.nan]), np.array([True, False]))
    with pytest.raises(VoxcueError, match="prior"):
        Costs(p_target=1)
