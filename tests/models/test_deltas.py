import numpy as np
import pytest

from voxcue.kaldi.programs import kaldi_scratch
from voxcue.models.deltas import normalised, with_deltas


@pytest.mark.parametrize(("order", "length"), [(0, 50), (2, 50), (3, 50), (3, 4)])
def test_deltas_and_normalisation_are_kaldis(order, length):
    frames = np.random.default_rng(0).normal(5, 3, (length, 7)).astype(np.float32)
    is_speech = np.arange(length) % 4 > 0
    with kaldi_scratch() as kaldi:
        wide = kaldi.filter("add-deltas", {"a": frames}, f"--delta-order={order}")
        kaldi.run("compute-cmvn-stats", kaldi.write("in", {"a": wide["a"][is_speech]}), "ark:cmvn")
        expected = kaldi.filter("apply-cmvn", wide, "--norm-vars=true", "ark:cmvn")["a"]
    ours = with_deltas(frames, order)
    np.testing.assert_allclose(ours, wide["a"], atol=1e-5)
    np.testing.assert_allclose(normalised(ours, ours[is_speech], True), expected, atol=1e-3)
