import numpy as np
import pytest
from sklearn.linear_model import Ridge

from voxcue.models.ridge import fit_ridge


@pytest.mark.parametrize("width", [5, 60], ids=["tall", "wide"])
def test_the_closed_form_is_what_refitting_without_each_group_gives(width):
    rng = np.random.default_rng(0)
    weights, groups = rng.uniform(0.5, 2, 30), rng.integers(10, size=30)
    rows, targets = rng.normal(size=(30, width)), rng.normal(size=(30, 2))
    rows, targets = (x - np.average(x, axis=0, weights=weights) for x in (rows, targets))
    fit = fit_ridge(rows, targets, weights, groups, [3.0])

    whole = Ridge(3.0).fit(rows, targets, weights)
    np.testing.assert_allclose(fit.coefficients, whole.coef_.T, atol=1e-6)
    for group in set(groups):
        own = groups == group
        others = Ridge(3.0).fit(rows[~own], targets[~own], weights[~own])
        np.testing.assert_allclose(fit.held_out[own], others.predict(rows[own]), atol=1e-4)
