import numpy as np
import pytest

from voxcue.audio.recording import Recording
from voxcue.combination.categories import Categories
from voxcue.combination.trials import ScoredTrials
from voxcue.verification.backends.cosine import Cosine
from voxcue.verification.baseline import UNTRAINED, Baseline
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import Side
from voxcue.verification.system import ANY, System

SIZES = {"background": 1000, "impostors": 100, "cohort": 100}
SYSTEM = System("test", Cosine(), Normalisation("as"), {ANY: "vectors"}, SIZES)


@pytest.mark.parametrize(("speakers", "nuisance", "is_kept"), [(40, 2, True), (9, 0, False)])
def test_training_stays_only_if_it_beats_plain_cosine(tmp_path, speakers, nuisance, is_kept):
    random, who = np.random.default_rng(0), np.repeat(np.arange(speakers + 15), 4)
    vectors = random.normal(size=(speakers + 15, 30))[who] + random.normal(size=(len(who), 30))
    vectors += random.normal(0, nuisance, (len(who), 2)) @ random.normal(size=(2, 30))
    ids = [f"u{row:03}" for row in range(len(who))]

    def read(stream):
        return [dict(zip(ids, vectors, strict=True))]

    background = [
        Recording(ids[row], labels={"speaker": str(who[row])}) for row in range(60, len(who))
    ]
    SYSTEM.train(background, read, tmp_path)
    enrol, test = np.triu_indices(60, 1)
    plan = Plan([(key,) for key in ids[:60]], ids[:60], enrol, test)
    key = ScoredTrials(
        {}, who[enrol] == who[test], Categories.none(len(plan)), np.c_[who[enrol], who[test]]
    )
    sides = dict.fromkeys(ids, Side(30, {}))
    assert Baseline(plan, sides, key, read).is_beaten(SYSTEM, tmp_path) == is_kept

    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    plain = Scorer(SYSTEM, tmp_path / UNTRAINED).scores(plan, sides, read)
    np.testing.assert_allclose(plain, (units @ units.T)[enrol, test], atol=1e-5)
