import numpy as np
import pytest

from voxcue.streams.denoising import wiener


def bursts(length):
    time = np.arange(length)
    return 3000 * np.sin(0.3 * time) * (time // 4000 % 2)


@pytest.mark.parametrize("length", [800, 1024, 8001])
def test_a_gain_of_one_gives_the_audio_back(length):
    samples = np.random.default_rng(0).normal(0, 1000, length).astype(np.int16)
    np.testing.assert_allclose(wiener(samples, 128, least_gain=1), samples, atol=0.01)


def test_noise_is_halved_and_clean_audio_is_left_alone():
    clean = bursts(40_000)
    noise = np.random.default_rng(0).normal(0, 500, len(clean))
    assert np.std(wiener(clean + noise, 128, 0.3) - clean) < 0.55 * noise.std()
    np.testing.assert_allclose(wiener(clean, 128, 0.3), clean, atol=1)
