import shutil

import numpy as np
import pytest
from made_up import batch_of

from voxcue.kaldi.archives import Wave
from voxcue.streams.pitch import Pitch

pytestmark = pytest.mark.skipif(not shutil.which("compute-kaldi-pitch-feats"), reason="needs Kaldi")

TIME = np.arange(16000) / 8000
FRAMES = 198


def tracks_of(samples, vad):
    batch = batch_of(audio={"a": Wave(8000, samples.astype(np.int16))}, vad={"a": vad})
    return dict(Pitch("audio", "vad").extract(batch, None))["a"].T


def test_a_glide_is_tracked_under_hum_and_a_step_in_level_is_found():
    phase = 2 * np.pi * (100 * TIME + 25 * TIME**2)
    voice = sum(np.sin(harmonic * phase) for harmonic in range(1, 12)) * np.where(TIME < 1, 1, 2)
    hum = 10 * np.sin(2 * np.pi * 50 * TIME)
    vad = (np.arange(FRAMES) < 190).astype(np.float32)
    voicing, log_pitch, log_energy = tracks_of(500 * (voice + hum), vad)
    hertz = 100 + 50 * (np.arange(FRAMES) + 1.25) / 100
    np.testing.assert_allclose(np.exp(log_pitch[5:190]), hertz[5:190], rtol=0.02)
    assert np.median(voicing) > 0.9
    assert not voicing[190:].any()
    assert log_energy[102:120].mean() - log_energy[80:98].mean() == pytest.approx(
        np.log(4), abs=0.1
    )


def test_noise_is_unvoiced():
    noise = np.random.default_rng(0).normal(0, 1000, len(TIME))
    assert np.median(tracks_of(noise, np.ones(FRAMES))[0]) < 0.3
