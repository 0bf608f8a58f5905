import numpy as np
from scipy.stats import norm

from voxcue.classification.backends.gmm_classes import GmmClasses
from voxcue.models.gmm import Gmm

BACKGROUND = Gmm(np.ones(1), np.zeros((1, 6)), np.ones((1, 6)))


def test_scores_are_likelihood_ratios_of_the_adapted_models():
    random = np.random.default_rng(0)
    *enrolled, test = (random.normal(mean, 1, (24, 6)) for mean in (1, 1, -1, 0.5))
    values = [BACKGROUND.statistics(frames) for frames in enrolled]
    model = GmmClasses().train(values, np.array([0, 0, 1]), np.arange(3))
    means = [sum(enrolled[:2]).sum(axis=0) / (48 + 16), enrolled[2].sum(axis=0) / (24 + 16)]
    ratios = [(norm.logpdf(test, mean) - norm.logpdf(test)).sum() / 24 for mean in means]
    scores = GmmClasses().score(model, [BACKGROUND.statistics(test)])
    np.testing.assert_allclose(scores, [ratios], rtol=1e-4)
