import numpy as np
import pytest
from made_up import batch_of

from voxcue.kaldi.archives import Wave
from voxcue.representations.long_term import PITCHES, LongTermStatistics


def statistics(samples, cepstra):
    wave, vad = Wave(8000, samples.astype(np.int16)), np.ones(len(cepstra))
    batch = batch_of(audio={"r": wave}, mfcc={"r": cepstra}, vad={"r": vad})
    return dict(LongTermStatistics("audio", "mfcc", "vad").extract(batch, None))["r"]


@pytest.mark.parametrize("pitch", [95, 140, 230])
def test_the_median_pitch_is_found_without_the_fundamental(pitch):
    time = np.arange(8000) / 8000
    phase = 2 * np.pi * pitch * np.cumsum(1 + 0.02 * np.sin(9 * time)) / 8000
    samples = 500 * sum(np.sin(k * phase) for k in range(400 // pitch + 1, 3400 // pitch))
    cepstra = np.random.default_rng(0).normal(size=(98, 20))
    cumulative = statistics(samples, cepstra)[2 - len(PITCHES) :]
    assert PITCHES[np.searchsorted(cumulative, 0.5) + 1] == pytest.approx(pitch, rel=0.1)


def test_a_constant_signal_gives_finite_values():
    assert np.isfinite(statistics(np.full(8000, 100), np.ones((98, 20)))).all()
