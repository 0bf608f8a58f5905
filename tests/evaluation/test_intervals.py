import numpy as np
import pytest
from scipy.stats import binomtest, norm

from voxcue.evaluation import resampling
from voxcue.evaluation.costs import SRE08
from voxcue.evaluation.intervals import accuracy_interval, detection_difference, detection_intervals
from voxcue.evaluation.metrics import measure


def made_up(seed=0, speakers=8):
    random = np.random.default_rng(seed)
    one, other = np.indices((speakers, speakers)).reshape(2, -1).repeat(5, axis=1)
    scores = random.normal(size=len(one)) + (one == other) * random.normal(2, 1, speakers)[one]
    return scores.round(1), one == other, one, other


def test_reweighting_equals_copying_each_drawn_speakers_trials(monkeypatch):
    monkeypatch.setattr(resampling, "RESAMPLES", 60)
    scores, is_target, one, other = made_up()
    copied = []
    for drawn in np.random.default_rng(0).multinomial(8, np.full(8, 1 / 8), 60):
        copies = np.where(is_target, drawn[one], drawn[one] * drawn[other])
        copied.append(measure(scores.repeat(copies), is_target.repeat(copies)))
    drawn = resampling.Bootstrap(is_target, one, other).figures(scores, SRE08)
    for name, values in drawn.items():
        assert values == pytest.approx([figures[name] for figures in copied])


@pytest.mark.parametrize("percent", [0.7, 3])
def test_the_true_eer_is_held_with_few_speakers(monkeypatch, percent):
    """benchmarks/intervals.py has more models, sizes and metrics."""
    monkeypatch.setattr(resampling, "RESAMPLES", 50)
    random, speaker = np.random.default_rng(0), np.arange(24).repeat(7)
    one, other = np.triu_indices(len(speaker), 1)
    is_target, ends = speaker[one] == speaker[other], []
    for _ in range(100):
        pairs, sides = random.normal(0, 0.6, (24, 24)), random.normal(0, 0.4, len(speaker))
        scores = pairs[speaker[one], speaker[other]] + sides[one] + sides[other]
        scores += random.normal(2 * norm.isf(percent / 100) * is_target, np.sqrt(0.32))
        ends.append(detection_intervals(scores, is_target, speaker[one], speaker[other])["eer"][1:])
    low, high = np.transpose(ends)
    assert np.mean((low <= percent) & (percent <= high)) >= 0.92
    assert np.mean(high - low) < 2.5 + percent


def test_more_trials_of_the_same_speakers_add_little_certainty():
    once = detection_intervals(*made_up())
    many = detection_intervals(*(np.tile(column, 4)[::-1] for column in made_up()))
    assert many["eer"] == pytest.approx(once["eer"], rel=0.1)


def test_no_errors_do_not_prove_that_there_are_none():
    _, is_target, *speakers = made_up()
    for value, low, high in detection_intervals(
        99.0 * is_target - 50, is_target, *speakers
    ).values():
        assert value == pytest.approx(0, abs=1e-9) == low
        assert high > 0.05


def test_a_paired_interval_sees_what_separate_ones_cannot():
    scores, *trials = made_up()
    better = scores + 0.2 * trials[0]
    assert detection_intervals(better, *trials)["cllr"].high > measure(scores, trials[0])["cllr"]
    assert detection_difference(better, scores, *trials)["cllr"].high < 0
    assert detection_difference(scores, scores, *trials)["eer"] == (0, 0, 0)


def test_resamples_with_one_class_are_left_out():
    scores = np.array([1, -1, -1])
    drawn = resampling.Bootstrap(scores > 0, np.array(["a", "b", "c"]), None).figures(scores, SRE08)
    assert 500 < len(drawn["eer"]) < 1000
    assert drawn["eer"] == pytest.approx(0, abs=1e-9)


def test_two_speakers_give_no_interval():
    scores, *trials = made_up(speakers=2)
    assert detection_intervals(scores, *trials)["cllr"][1:] == (None, None)
    assert detection_difference(scores, scores, *trials)["eer"] == (0, None, None)


@pytest.mark.parametrize(("right", "count"), [(43, 43), (0, 43), (40, 43), (300, 400)])
def test_accuracy_of_independent_speakers_has_the_exact_binomial_interval(right, count):
    exact = 100 * np.array(binomtest(right, count).proportion_ci())
    estimate = accuracy_interval(np.arange(count) < right, np.arange(count))
    assert estimate == pytest.approx((100 * right / count, *exact), abs=0.5)


def test_errors_that_share_speakers_widen_the_interval():
    assert accuracy_interval(np.arange(400) < 300, np.arange(400) // 50).low < 60


def test_a_word_error_rate_may_pass_100():
    value, low, high = accuracy_interval(np.linspace(0.5, 2.5, 20), np.arange(20))
    assert 100 < low < value == pytest.approx(150)
    assert 150 < high < 200
