import numpy as np

from voxcue.arrays import save_arrays
from voxcue.verification.backends.cosine import Cosine
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Compensated, Scorer
from voxcue.verification.sides import Side
from voxcue.verification.system import ANY, System


def test_a_sparse_list_reads_no_more_vectors_than_its_trials_name(tmp_path, monkeypatch):
    monkeypatch.setattr("voxcue.verification.plan.MODELS_AT_ONCE", 50)
    random, ids = np.random.default_rng(0), [f"u{row:04}" for row in range(1000)]
    vectors = random.normal(size=(len(ids), 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    enrol, test = random.integers(len(ids), size=(2, 2000))
    save_arrays(tmp_path / ANY / "model", {})
    system = System("test", Cosine(), Normalisation("none"), {ANY: "vectors"}, {})

    taken = []
    rows = {key: row for row, key in enumerate(ids)}
    counted = Compensated(rows, lambda some: taken.extend(some) or vectors[some])
    plan, sides = Plan([(key,) for key in ids], ids, enrol, test), dict.fromkeys(ids, Side(9, {}))
    scores = Scorer(system, tmp_path).scores_of(plan, sides, lambda _: counted)
    np.testing.assert_allclose(scores, np.vecdot(vectors[enrol], vectors[test]), atol=1e-6)
    assert len(taken) <= len(ids) + len(plan)
