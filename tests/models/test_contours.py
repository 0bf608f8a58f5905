import numpy as np
from numpy.polynomial.legendre import legfit

from voxcue.models.contours import between_minima, covered, legendre, reduce_regions

TRACK = np.random.default_rng(0).normal(size=60)
STARTS, ENDS = np.array([0, 9, 20, 40]), np.array([9, 18, 33, 60])


def test_legendre_coefficients_are_numpys():
    expected = [
        legfit(np.linspace(-1, 1, end - start), TRACK[start:end], 5)
        for start, end in zip(STARTS, ENDS, strict=True)
    ]
    np.testing.assert_allclose(legendre(TRACK, STARTS, ENDS, 5), expected, atol=1e-10)


def test_a_reduction_sees_only_its_region():
    expected = [TRACK[start:end].max() - 9 for start, end in zip(STARTS, ENDS, strict=True)]
    np.testing.assert_allclose(reduce_regions(np.maximum, TRACK - 9, STARTS, ENDS), expected)


def test_regions_may_be_empty_touch_or_run_past_the_end():
    mask = covered(np.array([1, 2, 4, 6]), np.array([2, 3, 4, 9]), frames=7)
    assert mask.tolist() == [0, 1, 1, 0, 0, 0, 1]


def test_runs_are_cut_at_minima_and_at_frames_that_are_not_allowed():
    track = np.array([1, 3, 2, 1, 4, 5, 4, 3, 6, 2])
    allowed = np.array([1, 1, 1, 1, 1, 1, 0, 0, 1, 1], bool)
    starts, ends = between_minima(track, allowed)
    assert (starts.tolist(), ends.tolist()) == ([0, 3, 8], [3, 6, 10])
