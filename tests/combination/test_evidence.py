from dataclasses import replace

import numpy as np
import pytest

from voxcue.combination.categories import Categories
from voxcue.combination.combiner import Combiner
from voxcue.combination.evidence import Bounds
from voxcue.combination.fusion import Fusion
from voxcue.combination.regression import CombinerOptions, calibrate
from voxcue.combination.selection import cllr
from voxcue.combination.trials import ScoredTrials
from voxcue.evaluation.metrics import eer

WEAK = {f"weak{number}": 1.2 for number in range(4)}


def trials(speakers, seed, noises=WEAK, sides=6):
    """Every pair of simulated sides. Each system hears its own 12 traits of a voice, in noise."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(speakers), sides)
    first, second = np.triu_indices(len(who), 1)
    scores = {}
    for name, noise in noises.items():
        vectors = random.normal(size=(speakers, 12))[who] + random.normal(0, noise, (len(who), 12))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        scores[name] = (vectors @ vectors.T)[first, second]
    pairs = np.column_stack([who[first], who[second]])
    return ScoredTrials(scores, pairs[:, 0] == pairs[:, 1], Categories.none(len(first)), pairs)


def fused(dev):
    bounds = dict.fromkeys([*dev.scores, "fused"], Bounds.of(dev))
    fusion = Fusion({name: calibrate(name, dev) for name in dev.scores}, [], [], {}, bounds)
    calibrated = replace(dev, scores=fusion.calibrated(dev.scores, dev.categories))
    combiner = Combiner.train(CombinerOptions(list(dev.scores)), calibrated)
    return replace(fusion, combinations={"fused": combiner})


@pytest.mark.parametrize("speakers", [2, 3, 4, 8])
def test_few_dev_speakers_still_do_better_than_saying_nothing(speakers):
    others = trials(20, seed=99)
    for seed in range(10):
        ratios = fused(trials(speakers, seed)).ratios(others.scores, others.categories, ["fused"])
        assert cllr(ratios["fused"], others.is_target) < 0.95


def test_weak_systems_do_not_spoil_a_strong_one():
    noises = {**WEAK, "strong": 0.2}
    others = trials(20, 99, noises)
    for seed in range(10):
        fusion = fused(trials(3, seed, noises))
        ratios = fusion.ratios(others.scores, others.categories, ["fused"])
        assert (
            eer(ratios["fused"], others.is_target) < eer(ratios["strong"], others.is_target) + 0.5
        )


def test_bounds_count_speakers_and_not_their_trials():
    assert Bounds.of(trials(5, 0, sides=5)) == Bounds.of(trials(5, 0, sides=30))
    assert Bounds.of(trials(5, 0)) == pytest.approx((-np.log(8 * 5 + 1), np.log(8 * 10 + 1)))


def test_bounds_keep_the_order_in_a_score_files_digits_and_spare_modest_ratios():
    ratios = np.linspace(-60, 60, 1201, dtype=np.float32)
    bounded = Bounds(-2.2, 5).apply(ratios)
    assert -2.2 < bounded.min() < -2.1 and 4.9 < bounded.max() < 5
    assert (np.diff([float(f"{ratio:.7g}") for ratio in bounded]) > 0).all()
    modest = (ratios > -1.7) & (ratios < 4)
    np.testing.assert_array_equal(bounded[modest], ratios[modest])


@pytest.mark.parametrize("name", ["fused", "weak0"])
def test_shares_add_up_to_the_bounded_ratio_after_saving(name, tmp_path):
    fused(trials(6, 0)).save(tmp_path / "fusion.json")
    fusion, others = Fusion.load(tmp_path / "fusion.json"), trials(4, 1)
    extreme = {system: 30 * own for system, own in others.scores.items()}
    ratios = fusion.ratios(extreme, others.categories, [name])[name]
    assert 3.5 < ratios.max() < np.log(8 * 15 + 1)
    np.testing.assert_allclose(
        sum(fusion.shares(name, extreme, others.categories).values()), ratios
    )
