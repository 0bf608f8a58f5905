import math

import numpy as np
import pytest

from voxcue.speakers.identification import Ranking


def decide(ratios, prior=0.5, top=2):
    names = [f"s{n}" for n in range(len(ratios))]
    return next(Ranking.of(names, np.array(ratios, float)[:, None], top).decisions("x", prior))


def test_the_answer_is_the_likeliest_by_bayes_rule():
    found = decide(np.log([1, 20, 3, 4]))
    assert (found.speaker, list(found.candidates)) == ("s1", ["s1", "s3"])
    assert found.log_likelihood_ratio == pytest.approx(math.log(20))
    assert found.probability == pytest.approx((20 / 8) / (28 / 8 + 1 / 2))


def test_more_speakers_or_likelier_strangers_take_more_evidence():
    assert decide([3, *[-9] * 9]).speaker == "s0"
    assert decide([3, *[-9] * 9], prior=0.9).speaker is None
    stranger = decide([3, *[-99] * 39])
    assert (stranger.speaker, stranger.log_likelihood_ratio) == (None, 3)
    assert stranger.probability == pytest.approx(40 / (40 + math.exp(3)))


def test_without_strangers_someone_is_always_named():
    found = decide([-900, -800], prior=0)
    assert (found.speaker, found.probability) == ("s1", 1)


def test_no_evidence_names_nobody():
    nothing = decide([np.nan, np.nan], prior=0)
    assert (nothing.speaker, nothing.log_likelihood_ratio, nothing.probability) == (None, 0, None)
    assert decide([np.nan, -2]).candidates == {"s1": -2}


def test_blocks_of_speakers_give_what_all_at_once_do():
    ratios, names = 3 * np.random.default_rng(0).normal(size=(9, 5)), list("abcdefghi")
    parts = [Ranking.of(names[n : n + 4], ratios[n : n + 4], 3) for n in (0, 4, 8)]
    joined, whole = Ranking.joined(parts, 3), Ranking.of(names, ratios, 3)
    assert (joined.names == whole.names).all() and joined.speakers == 9
    np.testing.assert_allclose(joined.total, whole.total)
