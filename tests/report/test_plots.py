import numpy as np

from voxcue.report.plots import bayes_errors


def test_bayes_errors_match_a_search_over_thresholds():
    is_target = np.arange(200) % 4 == 0
    scores = np.random.default_rng(0).normal(3 * is_target, 2)
    log_odds = np.array([-2.3, 0, 1.5])

    def cost(prior, threshold):
        missed, accepted = scores[is_target] < threshold, scores[~is_target] >= threshold
        return (prior * missed.mean() + (1 - prior) * accepted.mean()) / min(prior, 1 - prior)

    priors = 1 / (1 + np.exp(-log_odds))
    actual, least = bayes_errors(scores, is_target, log_odds)
    assert np.allclose(actual, [cost(p, -x) for p, x in zip(priors, log_odds, strict=True)])
    assert np.allclose(least, [min(cost(p, t) for t in [*scores, np.inf]) for p in priors])
