import numpy as np
import pytest

from voxcue.evaluation import intervals
from voxcue.evaluation.intervals import accuracy_interval, detection_difference, detection_intervals
from voxcue.evaluation.metrics import measure


def made_up(seed=0, speakers=8):
    random = np.random.default_rng(seed)
    one, other = np.indices((speakers, speakers)).reshape(2, -1).repeat(5, axis=1)
    scores = random.normal(size=len(one)) + (one == other) * random.normal(2, 1, speakers)[one]
    return scores.round(1), one == other, one, other


def test_reweighting_equals_copying_each_drawn_speakers_trials(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 60)
    scores, is_target, one, other = made_up()
    copied = []
    for drawn in np.random.default_rng(0).multinomial(8, np.full(8, 1 / 8), 60):
        copies = np.where(is_target, drawn[one], drawn[one] * drawn[other])
        copied.append(measure(scores.repeat(copies), is_target.repeat(copies)))
    for name, (value, low, high) in detection_intervals(scores, is_target, one, other).items():
        assert value == measure(scores, is_target)[name]
        expected = np.percentile([figures[name] for figures in copied], [2.5, 97.5])
        assert (low, high) == pytest.approx((expected[0], max(expected[1], value)))


def test_more_trials_of_the_same_speakers_add_no_certainty():
    once = detection_intervals(*made_up())
    many = detection_intervals(*(np.tile(column, 4)[::-1] for column in made_up()))
    assert many["eer"] == pytest.approx(once["eer"])


def test_a_paired_interval_sees_what_separate_ones_cannot():
    scores, *trials = made_up()
    better = scores + 0.2 * trials[0]
    assert detection_intervals(better, *trials)["cllr"].high > measure(scores, trials[0])["cllr"]
    assert detection_difference(better, scores, *trials)["cllr"].high < 0
    assert detection_difference(scores, scores, *trials)["eer"] == (0, 0, 0)


def test_resamples_with_one_class_are_left_out():
    scores = np.array([1, -1, -1])
    estimate = detection_intervals(scores, scores > 0, np.array(["a", "b", "c"]))
    assert estimate["eer"] == pytest.approx((0, 0, 0), abs=1e-9)


def test_two_speakers_give_no_interval():
    scores, *trials = made_up(speakers=2)
    assert detection_intervals(scores, *trials)["cllr"][1:] == (None, None)
    assert detection_difference(scores, scores, *trials)["eer"] == (0, None, None)


def test_accuracy_of_independent_speakers_has_the_binomial_interval():
    is_correct = np.arange(400) < 300
    margin = 100 * 1.96 * np.sqrt(0.75 * 0.25 / 400)
    estimate = accuracy_interval(is_correct, np.arange(400))
    assert estimate == pytest.approx((75, 75 - margin, 75 + margin), abs=0.5)
    assert accuracy_interval(is_correct, np.arange(400) // 50).low < 60
