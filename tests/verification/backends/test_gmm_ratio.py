import numpy as np
import pytest

from voxcue.models.gmm import Gmm
from voxcue.verification.backends.gmm_ratio import GmmRatio


def test_the_inner_product_is_the_log_likelihood_ratio_of_the_frames():
    random = np.random.default_rng(0)
    ubm = Gmm(np.full(3, 1 / 3), 12 * np.eye(3), random.uniform(0.5, 2, (3, 3)))
    first, second, test = (
        ubm.means[random.integers(3, size=200)] + random.normal(0.4, 1, (200, 3)) for _ in range(3)
    )
    adapted = ubm.adapted(np.vstack([first, second]), 16)
    expected = np.mean(adapted.log_likelihoods(test) - ubm.log_likelihoods(test))

    prepared = np.stack([ubm.statistics(frames) for frames in (first, second, test)])
    speaker, probe = GmmRatio().enrol({}, prepared, [[0, 1]]), GmmRatio().probe({}, prepared[2:])
    assert (speaker @ probe.T).item() == pytest.approx(expected, abs=1e-4)
