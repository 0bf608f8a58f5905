import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from voxcue.combination.multiclass import MulticlassCombiner


def noisy_scores(classes, count, noises, seed=0):
    """Each system sees the class's indicator through Gaussian noise."""
    noise = np.random.default_rng(seed).normal(size=(len(classes), len(noises), count))
    return np.eye(count)[classes][:, None, :] + noise * np.array(noises)[:, None]


def test_two_classes_get_the_log_odds_of_balanced_logistic_regression():
    classes = (np.arange(4000) % 5 == 0).astype(int)
    scores = noisy_scores(classes, 2, [1, 2])
    margins = np.diff(scores)[..., 0]
    oracle = LogisticRegression(C=1e6, class_weight="balanced", tol=1e-8).fit(margins, classes)
    found = MulticlassCombiner(scores, classes).log_odds(scores)
    np.testing.assert_allclose(found[:, 1], oracle.decision_function(margins), atol=0.01)
    np.testing.assert_allclose(found[:, 0], -found[:, 1])


@pytest.mark.parametrize("missing", [[], [0], [1]])
def test_log_odds_are_the_true_ones_whichever_systems_are_present(missing):
    classes, noises = np.arange(9000) % 4 % 3, np.array([1.0, 1.5])
    tests = noisy_scores(classes[:50], 3, noises, seed=1)
    tests[:, missing] = np.nan
    likelihoods = np.exp(np.nansum(tests / noises[:, None] ** 2, axis=1))
    rest = (likelihoods.sum(axis=1, keepdims=True) - likelihoods) / 2
    found = MulticlassCombiner(noisy_scores(classes, 3, noises), classes).log_odds(tests)
    np.testing.assert_allclose(found, np.log(likelihoods / rest), atol=0.25)


def test_with_nothing_to_go_on_the_log_odds_are_zero():
    classes = np.arange(40) % 2
    held_out = noisy_scores(classes, 2, [1, 1])
    held_out[:, 1] = np.nan
    tests = np.array([[[np.nan] * 2, [np.nan] * 2], [[np.nan] * 2, [0, 9]]])
    assert not MulticlassCombiner(held_out, classes).log_odds(tests).any()


def test_a_system_that_is_mostly_wrong_is_ignored_rather_than_turned_round():
    classes = np.arange(200) % 2
    scores = noisy_scores(classes, 2, [1, 1]) * [[1], [-1]]
    both, first = (MulticlassCombiner(s, classes).log_odds(s) for s in (scores, scores[:, :1]))
    np.testing.assert_allclose(both, first)


def test_only_real_answers_beat_chance():
    groups = np.arange(60)
    classes = groups % 3

    def beats(noises, seed=0):
        return MulticlassCombiner(noisy_scores(classes, 3, noises, seed), classes).beats_chance(
            groups
        )

    assert beats([0.5, 1e3])
    assert not beats([np.nan])
    assert sum(beats([1e3] * 5, seed) for seed in range(40)) <= 4
