import numpy as np
import pytest
from scipy.signal import lfilter

from voxcue.models.resegmentation import resegment


def call(talker, rate):
    """Each talker is noise of their own colour."""
    noise = np.random.default_rng(0).normal(0, 0.01, len(talker) * rate // 100)
    voices = [lfilter([1], [1, pole], noise) for pole in (-0.8, 0, 0.8)]
    return np.choose(talker.repeat(rate // 100), voices).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("times", [1, 5])
def test_changes_move_to_the_frame(rate, times):
    talker = np.tile(np.repeat([0, 1, 0, 2, 1], [370, 220, 95, 410, 255]), times)
    by_piece = talker[75::150].repeat(150)
    assert np.mean(by_piece != talker) > 0.1
    assert np.mean(resegment(by_piece, call(talker, rate), rate) != talker) < 0.01


def test_no_talker_is_lost_where_the_spectra_cannot_tell():
    given = np.repeat([0, 1, 0], [900, 300, 900])
    assert np.mean(resegment(given, call(given * 0, 8000), 8000) != given) < 0.05
