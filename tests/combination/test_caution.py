"""Side information by degrees, and caution beyond what dev covers."""

from dataclasses import replace

import numpy as np
import pytest

from voxcue.combination.categories import DURATION, Categories, likeness, unfamiliarity
from voxcue.combination.caution import Caution
from voxcue.combination.combiner import Combiner
from voxcue.combination.fusion import Fusion
from voxcue.combination.logistic import Penalties
from voxcue.combination.regression import CombinerOptions, Regression
from voxcue.combination.selection import cllr
from voxcue.combination.trials import ScoredTrials

COUNT = 20_000
CONDITIONS = {"gmm": "acoustic", "embedding": "neural"}
OPTIONS = CombinerOptions(
    list(CONDITIONS),
    ["duration", "conditions"],
    penalties=Penalties(1e-6, 1e-6, 1e-6),
    conditions=CONDITIONS,
)


def trials(seed=0, **measures):
    """Two independent log-likelihood ratios, from sides that are familiar by default."""
    random = np.random.default_rng(seed)
    is_target = random.random(COUNT) < 0.3
    scores = {s: random.normal(np.where(is_target, 2, -2), 2) for s in CONDITIONS}
    speakers = random.integers(100, size=(COUNT, 2))
    own = {DURATION: random.uniform(1, 3, COUNT), likeness("neural"): random.uniform(-1, 1, COUNT)}
    for stream in CONDITIONS.values():
        own[unfamiliarity(stream)] = random.normal(measures.get(stream, -0.4), 0.1, COUNT)
    return ScoredTrials(scores, is_target, replace(Categories.none(COUNT), measures=own), speakers)


@pytest.fixture(scope="module")
def fusion():
    dev = trials()
    tilted = replace(dev, scores={system: own - 2 for system, own in dev.scores.items()})
    calibrations = dict.fromkeys(CONDITIONS, (1, -2))  # so that the combination has an offset
    combinations = {"fused": Combiner.train(replace(OPTIONS, side_information=()), tilted)}
    caution = Caution.of(CONDITIONS, dict.fromkeys(CONDITIONS, 0.9), dev.categories)
    return Fusion(calibrations, [], [], combinations, {}, caution)


def fused(fusion, test):
    return fusion.ratios(test.scores, test.categories, ["fused"])["fused"]


def test_measures_undo_a_shift_by_likeness_and_a_scale_by_duration():
    dev, true = trials(), trials()
    measures = dev.categories.measures
    dev.scores["gmm"][:] /= measures[DURATION]
    dev.scores["embedding"][:] += 3 * measures[likeness("neural")]
    found = Regression.train(OPTIONS, dev).apply(dev.scores, dev.categories)
    assert np.abs(found - sum(true.scores.values())).mean() < 0.2


def test_a_measure_is_not_followed_beyond_dev():
    dev = trials()
    dev.scores["embedding"][:] += 3 * dev.categories.measures[likeness("neural")]
    regression = Regression.train(OPTIONS, dev)
    far = Categories([{}], np.zeros(3, int), {likeness("neural"): np.array([0, 1, 50])})
    middle, edge, beyond = regression.apply({"gmm": np.zeros(3)}, far)
    assert beyond == edge == pytest.approx(middle - 3, abs=0.3)


def test_a_regression_uses_only_its_own_systems_conditions():
    regression = Regression.train(replace(OPTIONS, systems=["gmm"]), trials())
    assert list(regression.measures) == [DURATION, unfamiliarity("acoustic")]


def test_familiar_pairs_keep_their_evidence(fusion):
    test = trials(1)
    ideal = cllr(sum(test.scores.values()), test.is_target)
    assert cllr(fused(fusion, test), test.is_target) < ideal + 0.01
    assert fusion.caution.is_unfamiliar(test.categories).mean() < 0.03


def test_unfamiliar_strangers_who_sound_alike_do_less_harm_than_silence(fusion):
    test = trials(1, acoustic=0.3, neural=0.3)
    test = replace(test, scores={system: own + 6 for system, own in test.scores.items()})
    assert cllr(fused(replace(fusion, caution=Caution()), test), test.is_target) > 5
    assert cllr(fused(fusion, test), test.is_target) < 1
    assert fusion.caution.is_unfamiliar(test.categories).all()


def test_a_system_to_which_the_sides_are_familiar_still_counts(fusion):
    test = trials(1, acoustic=1.0)
    test.scores["gmm"][:] += 15
    shares = fusion.shares("fused", test.scores, test.categories)
    assert np.abs(shares["gmm"]).mean() < 0.2 < 2 < np.abs(shares["embedding"]).mean()
    np.testing.assert_allclose(sum(shares.values()), fused(fusion, test), atol=1e-4)


def test_wholly_strange_pairs_give_no_evidence(fusion):
    assert np.abs(fused(fusion, trials(1, acoustic=10, neural=10))).max() < 0.1


def test_caution_is_saved(fusion, tmp_path):
    fusion.save(tmp_path / "fusion.json")
    test = trials(1, acoustic=0)
    np.testing.assert_array_equal(
        fused(Fusion.load(tmp_path / "fusion.json"), test), fused(fusion, test)
    )


def test_the_small_ratios_of_few_speakers_keep_their_order(fusion):
    unfamiliar = trials(1, neural=-0.2)
    small = 0.1 * unfamiliar.scores["embedding"]

    def wrong_side(speakers):
        ratios = fusion.caution.among(speakers).apply("embedding", small, unfamiliar.categories)
        return np.mean((ratios > 0) != unfamiliar.is_target)

    assert wrong_side(2) < 0.2 < 0.23 < wrong_side(100)
