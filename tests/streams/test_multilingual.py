import numpy as np
import pytest
from made_up import batch_of, trained_and_extracted

from voxcue.errors import VoxcueError
from voxcue.models.phone_loops import PhoneLoop
from voxcue.streams.multilingual import Bank, PhoneStrings, ShortPauses


def loop(*means):
    """A phone for each mean, in one dimension."""
    terms = np.array([[mean, -0.5, -(mean**2) / 2] for mean in means], np.float32).T
    return PhoneLoop(terms[None, :, None].repeat(3, axis=2), np.full((3, len(means)), 0.5))


@pytest.fixture
def extractor(tmp_path):
    loops = {"fi": loop(0, 20, 10), "de": loop(0, 12)}
    phones = {"fi": np.array(["SIL", "y", "i"]), "de": np.array(["SIL", "i"])}
    Bank(0, 4.0, np.array([[0, 2]], np.float32), loops, phones).save(tmp_path / "bank")
    return PhoneStrings("frames", str(tmp_path / "bank"))


def test_strings_follow_each_other_in_the_order_of_the_languages(extractor, tmp_path):
    frames = np.array([[7, 0], [7, 5], [7, 10], [7, 0]], np.float32).repeat(9, axis=0)
    strings = trained_and_extracted(extractor, batch_of(frames={"a": frames}), tmp_path / "model")
    assert strings["a"].tolist() == [0, 1, 0, -1, 0, 2, 1, 0, -1]


def test_frames_of_another_size_are_refused(extractor, tmp_path):
    batch = batch_of(frames={"a": np.zeros((9, 5), np.float32)})
    with pytest.raises(VoxcueError, match=r"take 2 values .* not 5"):
        trained_and_extracted(extractor, batch, tmp_path / "model")


def test_pauses_keep_only_their_margins():
    vad = np.array([0, 0, 1, 0, 0, 0, 0, 1], np.float32)
    batch = batch_of(frames={"a": np.arange(8)}, vad={"a": vad})
    kept = dict(ShortPauses("frames", "vad", margin=1).extract(batch, None))
    assert kept["a"].tolist() == [1, 2, 3, 6, 7]
