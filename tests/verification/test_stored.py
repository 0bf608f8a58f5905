import numpy as np

from voxcue.verification.stored import load_expanded, save_compactly


def test_long_rows_take_a_byte_a_number_and_keep_their_inner_products(tmp_path):
    random = np.random.default_rng(0)
    rows = (
        random.normal(size=(50, 5000))
        * random.lognormal(size=5000)
        * random.lognormal(size=(50, 1))
    )
    rows[0], rows[:, 0] = 0, 0
    arrays = {"probes": rows.astype("f"), "models": rows[:, :200].astype("f"), "nap": rows[:2]}
    save_compactly(tmp_path, arrays)
    assert sum(path.stat().st_size for path in tmp_path.glob("probes*")) < 1.1 * rows.size
    loaded, test = load_expanded(tmp_path), random.normal(size=5000)
    assert (abs((loaded["probes"] - rows) @ test) <= 0.03 * np.linalg.norm(rows, axis=1)).all()
    assert loaded.keys() == arrays.keys()
    assert all(np.array_equal(loaded[name], arrays[name]) for name in ("models", "nap"))


def test_large_matrices_take_two_bytes_where_that_keeps_three_digits(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(300, 300)).astype("f")
    save_compactly(tmp_path, {"nap": matrix, "scores": 1e6 * matrix})
    loaded = load_expanded(tmp_path)
    assert (tmp_path / "nap.npy").stat().st_size < 0.51 * matrix.nbytes
    assert loaded["nap"].dtype == np.float32
    np.testing.assert_allclose(loaded["nap"], matrix, rtol=1e-3, atol=1e-6)
    np.testing.assert_array_equal(loaded["scores"], 1e6 * matrix)
