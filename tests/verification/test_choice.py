import numpy as np
import pytest

from voxcue.audio.recording import Recording
from voxcue.combination.categories import Categories
from voxcue.combination.trials import ScoredTrials
from voxcue.engine.settings import SystemSettings
from voxcue.verification.choice import Dev, candidates
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side

TABLE = SystemSettings(
    *("as", 50, False, False, 1000, 100, 100, "", 1, "vectors"),
    verify={"backend": "cosine"},
    rival={"backend": "plda"},
)


@pytest.mark.parametrize(
    ("speakers", "nuisance", "rank", "chosen"), [(9, 0, 30, 0), (12, 2, 30, 1), (150, 2, 8, 2)]
)
def test_each_back_end_must_beat_the_simpler_ones(tmp_path, speakers, nuisance, rank, chosen):
    random, who = np.random.default_rng(0), np.repeat(np.arange(speakers + 15), 4)
    voices = random.normal(size=(speakers + 15, 30)) * (np.arange(30) < rank)
    vectors = voices[who] + random.normal(size=(len(who), 30))
    vectors += random.normal(0, nuisance, (len(who), 2)) @ random.normal(size=(2, 30))
    ids = [f"u{row:03}" for row in range(len(who))]

    def read(stream):
        return [dict(zip(ids, vectors, strict=True))]

    background = [
        Recording(ids[row], labels={"speaker": str(who[row])}) for row in range(60, len(who))
    ]
    tried = candidates("test", TABLE, lambda own, at: own.train(background, read, at), tmp_path)
    enrol, test = np.triu_indices(60, 1)
    plan = Plan([(key,) for key in ids[:60]], ids[:60], enrol, test)
    key = ScoredTrials(
        {}, who[enrol] == who[test], Categories.none(len(plan)), np.c_[who[enrol], who[test]]
    )
    sides = dict.fromkeys(ids, Side(30, {}))
    assert Dev(plan, sides, key, read).best(tried) is tried[chosen]

    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    plain = tried[0].scorer.scores(plan, sides, read)
    np.testing.assert_allclose(plain, (units @ units.T)[enrol, test], atol=1e-5)
