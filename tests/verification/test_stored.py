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
