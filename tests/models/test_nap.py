import numpy as np
import pytest
from sklearn.decomposition import PCA

from voxcue.models import nap
from voxcue.models.nap import project_out, train_nap


@pytest.mark.parametrize("dimensions", [12, 300])
def test_directions_are_the_principal_components_within_speakers(dimensions, any_device):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(20, 4, dimensions)) + 5 * random.normal(size=(20, 1, dimensions))
    theirs = PCA(3, svd_solver="full").fit(np.vstack(vectors - vectors.mean(1, keepdims=True)))
    flat = np.vstack(vectors).astype("f")
    ours = train_nap(flat, np.arange(20).repeat(4), 3)
    np.testing.assert_allclose(np.abs(ours @ theirs.components_.T), np.eye(3), atol=1e-3)
    np.testing.assert_allclose(project_out(flat, ours) @ ours.T, 0, atol=1e-3)


def test_a_rank_above_the_data_is_capped(caplog):
    vectors = np.random.default_rng(0).normal(size=(6, 100)).astype("f")
    assert len(train_nap(vectors, np.array([0, 0, 1, 1, 2, 3]), 32)) == 2
    assert "2 directions, not 32" in caplog.text


def test_many_rows_give_the_directions_of_the_exact_method(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(90, 60)).astype(np.float32) / np.arange(1, 61)
    exact, energies = nap.leading_directions(rows, 5)
    monkeypatch.setattr(nap, "MOST_EXACT", 10)
    found, found_energies = nap.leading_directions(rows, 5)
    np.testing.assert_allclose(np.abs(found @ exact.T), np.eye(5), atol=1e-2)
    np.testing.assert_allclose(found_energies, energies, rtol=1e-3)
