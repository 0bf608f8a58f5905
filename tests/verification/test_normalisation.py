from typing import get_args

import numpy as np
import pytest

from voxcue.engine.settings import Norm
from voxcue.verification.normalisation import Normalisation

NORMS = get_args(Norm)
SPEAKERS = np.arange(6).repeat(2)


def normalised(kind, scores):
    """Of 3 models by 4 tests; the cohort's 12 models and tests follow them in `scores`."""
    norm = Normalisation(kind, top=5)
    inner = norm.of_cohort(scores[3:, 4:], SPEAKERS)
    models, tests = norm.of_models(scores[:3, 4:], inner), norm.of_tests(scores[3:, :4].T, inner)
    return norm.apply(scores[:3, :4], models[:, :, None], tests)


def by_definition(kind, scores, model, test):
    """One trial at a time. Each letter normalises what the letters before it give."""
    if not kind:
        return scores[model, test]
    if kind == "floored":
        among = [np.sort(scores[3 + c, 4:][SPEAKERS[c] != SPEAKERS])[-5:] for c in range(12)]
        mean, spread = (np.quantile(each(among, axis=1), 0.25) for each in (np.mean, np.std))
        sides = [np.sort(s)[-5:] for s in (scores[model, 4:], scores[3:, test])]
        own = scores[model, test]
        return np.mean([(own - max(s.mean(), mean)) / max(s.std(), spread) for s in sides])
    if kind in ("s", "as"):
        sides = [
            np.sort(s)[-5 if kind == "as" else 0 :] for s in (scores[model, 4:], scores[3:, test])
        ]
        return np.mean([(scores[model, test] - side.mean()) / side.std() for side in sides])
    if kind[-1] == "z":
        others = [c for c in range(12) if model < 3 or SPEAKERS[c] != SPEAKERS[model - 3]]
        cohort = [by_definition(kind[:-1], scores, model, 4 + c) for c in others]
    else:
        others = [c for c in range(12) if test < 4 or SPEAKERS[c] != SPEAKERS[test - 4]]
        cohort = [by_definition(kind[:-1], scores, 3 + c, test) for c in others]
    return (by_definition(kind[:-1], scores, model, test) - np.mean(cohort)) / np.std(cohort)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", NORMS)
def test_each_follows_its_definition(kind, seed):
    scores = np.random.default_rng(seed).normal(size=(15, 16))
    letters = kind.replace("none", "")
    expected = [[by_definition(letters, scores, m, t) for t in range(4)] for m in range(3)]
    np.testing.assert_allclose(normalised(kind, scores), expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kind", "shape"), [("z", (15, 1)), ("zt", (15, 1)), ("t", 16), ("tz", 16)]
)
def test_the_first_letter_undoes_any_scale_and_shift_of_its_side(kind, shape, seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(15, 16))
    disturbed = scores * random.uniform(0.1, 9, shape) + random.normal(0, 9, shape)
    np.testing.assert_allclose(normalised(kind, disturbed), normalised(kind, scores))


def test_the_floor_keeps_sides_that_are_unlike_the_cohort_from_rising():
    scores = np.random.default_rng(0).normal(size=(15, 16))
    scores[:3, :4] = 2
    scores[:3, 4:] /= 10
    scores[3:, :4] /= 10
    assert normalised("floored", scores).max() < 6 < 20 < normalised("as", scores).min()


@pytest.mark.parametrize("kind", NORMS)
def test_equal_scores_stay_finite(kind):
    assert np.isfinite(normalised(kind, np.ones((15, 16)))).all()
