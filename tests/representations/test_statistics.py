import numpy as np
import pytest
from made_up import batch_of, trained_and_extracted

from voxcue.errors import VoxcueError
from voxcue.representations.statistics import GmmStatistics

FRAMES = {
    key: np.random.default_rng(n).normal(size=(300, 4)).astype("f") for n, key in enumerate("ab")
}


def test_only_the_masked_frames_count(tmp_path):
    batch = batch_of(frames=FRAMES, mask={"a": np.arange(300) % 3 == 0, "b": np.zeros(300)})
    found = trained_and_extracted(GmmStatistics("frames", "mask", gaussians=4), batch, tmp_path)
    assert list(found) == ["a"]
    assert found["a"][:, 0].sum() == pytest.approx(100)


def test_frames_of_another_size_are_refused_naming_both(tmp_path):
    extractor = GmmStatistics("frames", gaussians=4)
    trained_and_extracted(extractor, batch_of(frames=FRAMES), tmp_path)
    narrower = batch_of(frames={"a": FRAMES["a"][:, :3]})
    with pytest.raises(VoxcueError, match="3 dimensions, but the model was trained on 4"):
        list(extractor.extract(narrower, extractor.load(tmp_path)))
