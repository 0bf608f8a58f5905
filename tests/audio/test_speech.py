import numpy as np
import pytest

from voxcue.audio.frames import cut, kept_rows
from voxcue.audio.silero_file import silero_file
from voxcue.audio.silero_graph import with_products
from voxcue.audio.speech import RATE, find_speech
from voxcue.onnx_sessions import session_of

RANDOM = np.random.default_rng(0)


def tone(seconds, *hertz):
    time = np.arange(round(seconds * RATE)) / RATE
    return sum(np.sin(2 * np.pi * each * time) for each in hertz) * 0.3 / len(hertz)


def tune(seconds):
    """Plucked notes of five harmonics, four a second."""
    pitches = 220 * 2 ** (np.random.default_rng(1).choice([0, 2, 4, 7, 9, 12], 4 * seconds) / 12)
    decay = np.exp(-np.arange(RATE // 4) / 800)
    return np.concatenate([tone(0.25, *pitch * np.arange(1, 6)) * decay for pitch in pitches])


KEYS = [np.pad(tone(0.1, low, 1336), (0, 640)) for low in (697, 770, 852, 941) * 3]
SOUNDS = {
    "beep": tone(0.5, 1000),
    "faint beep": tone(0.5, 1400) / 30,
    "buzzer": np.sign(tone(0.4, 730)) / 5,
    "ring": np.pad(tone(2, 440, 480), (0, 4 * RATE)),
    "keys": np.concatenate(KEYS),
    "music": tune(6),
    "hiss": RANDOM.normal(0, 0.05, 5 * RATE),
    "dither": RANDOM.integers(-1, 2, 5 * RATE) / 32768,
    "hum": tone(5, 50, 100, 150) + RANDOM.normal(0, 0.003, 5 * RATE),
}


def found(*pieces):
    return find_speech(np.concatenate(pieces).astype(np.float32))


@pytest.mark.parametrize("gain", [1, 0.002])
def test_ordinary_speech_passes_whole(speech, gain):
    kept, spoken = found(speech * gain)
    assert kept.all()
    assert spoken.mean() > 0.6
    assert not spoken[:15].any()
    assert len(cut(speech, RATE, kept)) == len(speech)


@pytest.mark.parametrize("name", SOUNDS)
def test_other_sounds_hold_no_speech(name):
    assert not found(np.tile(SOUNDS[name], 3)).kept.any()


@pytest.mark.parametrize("name", SOUNDS)
@pytest.mark.parametrize("gain", [1, 0.1])
def test_other_sounds_around_speech_are_not_speech(speech, name, gain):
    sound, alone = SOUNDS[name], found(speech).spoken
    spoken = found(sound, speech * gain, sound, speech * gain, sound).spoken
    pieces = np.split(spoken, np.cumsum([len(sound), len(speech)] * 2) // 80)
    assert sum(piece.sum() for piece in pieces[::2]) <= 5
    assert all(piece[alone].mean() > 0.85 for piece in pieces[1::2])


def test_a_beep_within_a_sentence_is_cut_out(speech):
    kept = found(speech[:16000], tone(0.3, 1400), speech[16000:]).kept
    assert not kept[200:230].any()
    assert kept.sum() > 0.9 * len(speech) / 80


def test_a_long_noisy_pause_is_shortened(speech):
    samples = np.concatenate([speech, np.zeros(15 * RATE), speech])
    kept = found(samples + RANDOM.normal(0, 0.005, len(samples))).kept
    assert kept.sum() == pytest.approx(2 * len(speech) / 80, rel=0.12)


def test_audio_of_any_rate_and_stored_features_are_cut_alike():
    kept = np.repeat([False, True, False, True], 5)
    frames = cut(np.arange(3210) // 160, 16000, kept)[::160]
    assert frames.tolist() == [
        *range(5, 10),
        *range(15, 21),
    ]
    assert kept_rows(np.arange(18), kept).tolist() == [5, 6, 7, 8, 9, 15, 16, 17]
    assert kept_rows(np.arange(18), ~kept).tolist() == [0, 1, 2, 3, 4, 10, 11, 12]


def test_matrix_products_leave_sileros_probabilities_as_they_are(speech):
    content, state = silero_file().read_bytes(), np.zeros((1, 1, 128), np.float32)
    feed = {"input": np.resize(speech, (40, 576)), "h": state, "c": state}
    wanted, found = (session_of(each).run(None, feed) for each in (content, with_products(content)))
    for own, theirs in zip(found, wanted, strict=True):
        np.testing.assert_allclose(own, theirs, atol=1e-3)
