import numpy as np
import pytest

from voxcue.verification.plan import Plan
from voxcue.verification.talkers import ByTalker, Talker, enrolments_of

ANN, BOB, CAT = np.eye(3)
TALKERS = {
    "ann": [Talker("ann", [], ANN)],
    "clip": [Talker("clip", [])],
    "x": [Talker("x 1", [], BOB), Talker("x 2", [], ANN)],
    "y": [Talker("y 1", [], ANN), Talker("y 2", [], CAT)],
    "silence": [],
}


@pytest.mark.parametrize(
    ("group", "meant"),
    [
        ("x", [("x 1",), ("x 2",)]),
        ("ann x", [("ann", "x 2")]),
        ("x y", [("x 2", "y 1")]),
        ("clip x", [("clip",)]),
        ("silence", [("silence",)]),
        ("", [()]),
    ],
)
def test_who_is_enrolled(group, meant):
    assert enrolments_of(group.split(), TALKERS) == meant


def test_a_trial_gets_the_mean_of_its_pairs_likelihood_ratios():
    pairs = ByTalker.of(Plan.crossed([("x",), ("ann",)], ["y", "silence", "clip"]), TALKERS)
    plan, known = pairs.plan, {("x 2", "y 1"): 97, ("ann", "y 1"): 9, ("ann", "clip"): 3}
    names = [
        (*plan.groups[e], plan.test_ids[t]) for e, t in zip(plan.enrol, plan.test, strict=True)
    ]
    assert len(set(names)) == len(names) == 12
    ratios = np.log([np.nan if "silence" in pair else known.get(pair, 1) for pair in names])
    assert np.exp(pairs.mean(ratios)) == pytest.approx([25, np.nan, 1, 5, np.nan, 3], nan_ok=True)


def test_a_test_that_was_left_out_of_its_enrolment_still_counts_towards_its_size():
    plan = Plan([("x",)], ["y"], np.array([0]), np.array([0]), {0: "y"})
    assert list(ByTalker.of(plan, TALKERS).plan.whole_groups()) == [("x 1", "y 1"), ("x 2", "y 1")]
