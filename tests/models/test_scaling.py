import numpy as np
import pytest
from sklearn.preprocessing import QuantileTransformer

from voxcue.models.ranks import rank_normalise, train_ranks
from voxcue.models.scaling import scale, train_scaling


@pytest.mark.parametrize("seed", range(5))
def test_ranks_are_scikit_learns_quantiles(seed):
    random = np.random.default_rng(seed)
    background, tests = (random.lognormal(size=(n, 7)).astype("f") for n in (161, 50))
    theirs = QuantileTransformer(n_quantiles=17).fit(background).transform(tests)
    np.testing.assert_allclose(scale(train_scaling(background, "rank"), tests), theirs, atol=1e-4)


def test_zeros_stay_zero_and_all_else_is_more():
    random = np.random.default_rng(0)
    vectors = (random.random((200, 9)) * (random.random((200, 9)) < 0.2)).astype("f")
    ranks = rank_normalise(vectors, train_ranks(vectors, sparse=True), sparse=True)
    np.testing.assert_array_equal(ranks > 0, vectors > 0)
    assert ranks[vectors > 0].mean() == pytest.approx(0.53, abs=0.03)


@pytest.mark.parametrize("kind", ["rank", "spread", "root"])
def test_a_constant_dimension_stays_finite_and_constant(kind):
    vectors = np.column_stack([np.arange(30), np.zeros(30)]).astype("f")
    scaled = scale(train_scaling(vectors, kind), vectors)
    assert np.isfinite(scaled).all()
    assert np.ptp(scaled[:, 1]) == 0


def test_rounding_noise_is_not_scaled_up():
    vectors = (np.random.default_rng(0).normal(size=(30, 2)) * [1, 1e-7]).astype("f")
    assert not scale(train_scaling(vectors, "spread"), vectors)[:, 1].any()
