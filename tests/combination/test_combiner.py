from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from voxcue.combination.categories import Categories
from voxcue.combination.combiner import Combiner
from voxcue.combination.logistic import Penalties
from voxcue.combination.regression import CombinerOptions, Regression, calibrate
from voxcue.combination.selection import best_systems, cllr, cross_fit
from voxcue.combination.trials import ScoredTrials


def trials(count=6000, far_shift=0.0):
    """Three independent log-likelihood ratios, each weaker than the last, and one of noise."""
    random = np.random.default_rng(0)
    is_target, cell = random.random(count) < 0.2, random.integers(2, size=count)
    scores = {
        name: random.normal(np.where(is_target, mean, -mean), np.sqrt(2 * mean)) + far_shift * cell
        for name, mean in {"strong": 2.0, "asr": 1.0, "weak": 0.3}.items()
    }
    scores["noise"] = random.normal(size=count) - 0.2 * is_target
    speakers = random.integers(100, size=(count, 2))
    speakers[is_target, 1] = speakers[is_target, 0]
    categories = Categories([{"channel": "near"}, {"channel": "far"}], cell)
    return ScoredTrials(scores, is_target, categories, speakers)


def test_without_side_information_it_is_scikit_learns_regression():
    dev, systems = trials(), ["strong", "asr"]
    ours = Regression.train(
        CombinerOptions(systems, penalties=Penalties(weights=0.01)), dev
    ).weights[0]
    theirs = LogisticRegression(alpha=6000 / 100, class_weight="balanced", tol=1e-10)
    theirs.fit(np.column_stack([dev.scores[s] for s in systems]), dev.is_target)
    np.testing.assert_allclose(ours, [*theirs.coef_[0], *theirs.intercept_], atol=1e-4)


@pytest.mark.parametrize("prior", [0.5, 0.1])
def test_calibration_recovers_the_ratios_at_any_prior(prior):
    dev = trials(40_000)
    scale, offset = calibrate("", replace(dev, scores={"": dev.scores["strong"] * 30 + 100}), prior)
    assert (30 * scale, offset + 100 * scale) == pytest.approx((1, 0), abs=0.05)


def test_side_information_undoes_a_channels_shift():
    dev, clean = trials(far_shift=-4), trials()
    options = CombinerOptions(["strong", "asr"], ["channel"], penalties=Penalties(1e-4, 1, 1e-5))
    ideal = cllr(clean.scores["strong"] + clean.scores["asr"], clean.is_target)
    blind = cllr(cross_fit(replace(options, side_information=()), dev), dev.is_target)
    assert cllr(cross_fit(options, dev), dev.is_target) < min(ideal + 0.06, blind - 0.1)


def test_the_perceptron_finds_the_same_balance_of_systems():
    strong, asr, _ = Regression.train(
        CombinerOptions(["strong", "asr"], method="perceptron"), trials()
    ).weights[0]
    assert (strong, asr) == pytest.approx((1, 1), abs=0.15)


def test_no_system_gets_a_negative_weight():
    assert Regression.train(CombinerOptions(["strong", "noise"]), trials()).weights[0][1] == 0


def test_trials_without_a_family_get_a_combiner_without_it():
    dev = trials()
    dev.scores["asr"][::2] = dev.scores["strong"][::10] = np.nan
    ratios = Combiner.train(CombinerOptions(["strong", "asr"], families=[["asr"]]), dev).apply(
        dev.scores, dev.categories
    )
    alone = Regression.train(CombinerOptions(["strong"]), dev).apply(dev.scores, dev.categories)
    np.testing.assert_allclose(ratios[2::10], alone[2::10])
    assert np.isnan(ratios[::10]).all()
    assert np.isfinite(ratios[1::2]).all()


def test_only_a_combiner_without_a_family_takes_the_fallback_share():
    dev = trials()
    dev.scores["asr"][::2] = np.nan
    whole, half = (
        Combiner.train(
            CombinerOptions(["strong", "asr"], families=[["asr"]], fallback=share), dev
        ).apply(dev.scores, dev.categories)
        for share in (1, 0.5)
    )
    np.testing.assert_allclose(half[::2], whole[::2] / 2)
    np.testing.assert_allclose(half[1::2], whole[1::2])


def test_a_cross_fitted_ratio_owes_nothing_to_its_speakers_labels():
    dev, options = trials(), CombinerOptions(["strong", "asr"], ["channel"])
    own = (dev.speakers == 3).any(axis=1)
    flipped = replace(dev, is_target=dev.is_target ^ own)
    np.testing.assert_allclose(cross_fit(options, flipped)[own], cross_fit(options, dev)[own])


def test_the_best_systems_are_chosen_in_order():
    assert best_systems(CombinerOptions(["noise", "weak", "asr", "strong"]), trials(), 2) == [
        "strong",
        "asr",
    ]
