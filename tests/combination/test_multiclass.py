import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from voxcue.combination.multiclass import MulticlassCombiner, one_against_rest


def noisy_scores(classes, count, noises, seed=0):
    """Each system sees the class's indicator through Gaussian noise."""
    noise = np.random.default_rng(seed).normal(size=(len(classes), len(noises), count))
    return np.eye(count)[classes][:, None, :] + noise * np.array(noises)[:, None]


def log_odds(combiner, scores, seconds=0):
    return one_against_rest(combiner.log_likelihoods(scores, np.zeros(len(scores)) + seconds))


def test_two_classes_get_the_log_odds_of_balanced_logistic_regression():
    classes = (np.arange(4000) % 5 == 0).astype(int)
    scores = noisy_scores(classes, 2, [1, 2])
    margins = np.diff(scores)[..., 0]
    oracle = LogisticRegression(alpha=1e-6, class_weight="balanced", tol=1e-8).fit(margins, classes)
    found = log_odds(MulticlassCombiner(scores, classes), scores)
    np.testing.assert_allclose(found[:, 1], oracle.decision_function(margins), atol=0.01)
    np.testing.assert_allclose(found[:, 0], -found[:, 1])


@pytest.mark.parametrize("missing", [[], [0], [1]])
def test_log_odds_are_the_true_ones_whichever_systems_are_present(missing):
    classes, noises = np.arange(9000) % 4 % 3, np.array([1.0, 1.5])
    tests = noisy_scores(classes[:50], 3, noises, seed=1)
    tests[:, missing] = np.nan
    likelihoods = np.exp(np.nansum(tests / noises[:, None] ** 2, axis=1))
    rest = (likelihoods.sum(axis=1, keepdims=True) - likelihoods) / 2
    found = log_odds(MulticlassCombiner(noisy_scores(classes, 3, noises), classes), tests)
    np.testing.assert_allclose(found, np.log(likelihoods / rest), atol=0.25)


def test_with_nothing_to_go_on_the_log_odds_are_zero():
    classes = np.arange(40) % 2
    held_out = noisy_scores(classes, 2, [1, 1])
    held_out[:, 1] = np.nan
    tests = np.array([[[np.nan] * 2, [np.nan] * 2], [[np.nan] * 2, [0, 9]]])
    assert not log_odds(MulticlassCombiner(held_out, classes), tests).any()


def test_a_system_that_is_mostly_wrong_is_ignored_rather_than_turned_round():
    classes = np.arange(200) % 2
    scores = noisy_scores(classes, 2, [1, 1]) * [[1], [-1]]
    both, first = (log_odds(MulticlassCombiner(s, classes), s) for s in (scores, scores[:, :1]))
    np.testing.assert_allclose(both, first)


def test_only_real_answers_beat_chance():
    groups = np.arange(60)
    classes = groups % 3

    def beats(noises, seed=0):
        scores = noisy_scores(classes, 3, noises, seed)
        return MulticlassCombiner(scores, classes, np.ones(60)).beats_chance(groups)

    assert beats([0.5, 1e3])
    assert not beats([np.nan])
    assert sum(beats([1e3] * 5, seed) for seed in range(40)) <= 4


def test_a_score_counts_for_more_on_longer_speech_within_the_lengths_seen():
    classes, seconds = np.arange(8000) % 2, np.repeat([3, 30], 4000)
    scores = np.vstack([noisy_scores(classes[:4000], 2, [noise]) for noise in (2, 0.5)])
    combiner, tests = MulticlassCombiner(scores, classes, seconds), np.tile([0.0, 1], (4, 1, 1))
    found = log_odds(combiner, tests, np.array([1, 3, 30, 300]))[:, 1]
    np.testing.assert_allclose(found, [1 / 12, 1 / 4, 4, 4], rtol=0.15, atol=0.05)


def test_a_small_hard_corpus_tempers_the_odds_of_a_large_easy_one():
    classes, corpora = np.arange(2100) % 2, np.repeat([0, 1], [2000, 100])
    scores = np.vstack(
        [noisy_scores(classes[:2000], 2, [0.3]), noisy_scores(classes[:100], 2, [2])]
    )
    pooled, even = (
        log_odds(MulticlassCombiner(scores, classes, corpora=own), np.array([[[0.0, 1]]]))[0, 1]
        for own in (0 * corpora, corpora)
    )
    assert 0 < even < pooled / 3


def test_classes_that_training_lacks_are_not_held_against_them():
    classes = np.arange(3000) % 3
    combiner = MulticlassCombiner(noisy_scores(classes, 6, [1]), classes)
    found = log_odds(combiner, np.eye(6)[:, None, :])
    np.testing.assert_allclose(found.diagonal(), 1, atol=0.1)
