import numpy as np
import pytest
import soxr
from pyroomacoustics.experimental import measure_rt60
from scipy import signal

from voxcue.audio import channels
from voxcue.audio.channels import apply_effect
from voxcue.errors import VoxcueError
from voxcue.text import espeak

EFFECTS = ["tel:1", "tel:2", "far:1", "noise:1", "distance:4"]


@pytest.fixture(scope="module")
def speech():
    (samples,) = espeak.synthesize(["the farmer sold twelve boxes of peaches."], "language en\n")
    return soxr.resample(samples, espeak.RATE, 16000) / 2


@pytest.mark.parametrize("effect", EFFECTS)
def test_effects_are_repeatable_and_keep_length_and_timing(speech, effect):
    heard, rate = apply_effect(speech, 16000, effect)
    assert rate == (8000 if effect.startswith("tel") else 16000) and heard.dtype == np.float32
    assert np.array_equal(heard, apply_effect(speech, 16000, effect)[0])
    plain = soxr.resample(speech, 16000, rate)
    assert len(heard) == len(plain) and not np.allclose(heard, plain, atol=1e-3)
    if not effect.startswith("far"):  # where an echo may be louder than the direct sound
        assert abs(signal.correlate(heard, plain).argmax() - len(plain) + 1) < rate / 1000


@pytest.mark.parametrize("effect", EFFECTS)
@pytest.mark.parametrize("samples", [[], [0.5], [0] * 800, [1, -1] * 50])
def test_silence_scraps_and_full_scale_pass(effect, samples):
    heard, _ = apply_effect(np.array(samples, np.float32), 8000, effect)
    assert len(heard) == len(samples) and np.isfinite(heard).all()


def test_seeds_give_different_channels(speech):
    assert not np.allclose(*(apply_effect(speech, 16000, f"far:{seed}")[0] for seed in (1, 2)))


def test_a_telephone_cuts_the_bass():
    white = np.random.default_rng(0).normal(0, 0.1, 16000).astype(np.float32)
    hertz, power = signal.welch(apply_effect(white, 8000, "tel:3")[0], 8000)
    assert power[(hertz > 60) & (hertz < 120)].mean() < power[abs(hertz - 1500) < 500].mean() / 5


@pytest.mark.parametrize("seed", range(4))
def test_noise_is_10_to_20_decibels_down(speech, seed):
    heard, _ = apply_effect(speech, 16000, f"noise:{seed}")
    direct = speech * (heard @ speech) / (speech @ speech)
    assert 9 < 20 * np.log10(direct.std() / (heard - direct).std()) < 21


def test_rooms_span_the_stated_reverberation_times():
    rooms = [channels._room(16000, np.random.default_rng(seed)) for seed in range(30)]
    times = [measure_rt60(room, 16000, decay_db=30) for room in rooms]
    assert 0.14 < min(times) < 0.3 and 0.65 < max(times) < 0.95


def test_speech_is_less_itself_further_away(speech):
    heard = [apply_effect(speech, 16000, f"distance:{feet}")[0] for feet in (0, 2, 10)]
    near, middle, far = (signal.coherence(speech, one)[1].mean() for one in heard)
    assert near > middle > far


@pytest.mark.parametrize("taps", [1, 256, 3000])
def test_convolution_matches_scipy(speech, taps):
    response = np.random.default_rng(0).normal(size=taps)
    wanted = signal.convolve(speech, response)[taps // 2 :][: len(speech)]
    assert np.allclose(channels._convolve(speech, response, taps // 2), wanted, atol=1e-4)


def test_opus_keeps_the_timing(speech):
    coded = channels._opus(speech, 16000, 13000)
    assert abs(signal.correlate(coded, speech).argmax() - len(speech) + 1) <= 4


@pytest.mark.parametrize("effect", ["radio:1", "tel", "tel:-1", "distance:99"])
def test_a_bad_effect_is_named(speech, effect):
    with pytest.raises(VoxcueError, match=effect):
        apply_effect(speech, 16000, effect)
