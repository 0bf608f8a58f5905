import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from voxcue.representations.polynomial import monomial_means


def test_they_are_the_means_of_scikit_learns_expansion(any_device):
    frames = np.random.default_rng(0).normal(size=(5000, 6)).astype("f")
    expanded = PolynomialFeatures(3, include_bias=False).fit_transform(frames.astype(float))
    np.testing.assert_allclose(monomial_means(frames), expanded.mean(axis=0), atol=1e-5)
