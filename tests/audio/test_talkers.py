"""Two-channel files, of synthetic speech."""

import numpy as np
import pytest
import soundfile
import soxr

import voxcue
from voxcue.audio.channels import apply_effect
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.cli import main
from voxcue.errors import VoxcueError
from voxcue.text.espeak import RATE, synthesize

LENGTH = 4 * 8000


def speak(text, pitch):
    voice = f"language en-us\nphonemes en-us\npitch {pitch} {pitch + 30}\n"
    samples = np.resize(soxr.resample(synthesize([text], voice)[0], RATE, 8000), LENGTH)
    return (0.05 * samples / samples.std()).astype(np.float32)


def hiss(level):
    return np.random.default_rng(0).normal(0, level, LENGTH)


def loaded(*channels, track=None):
    return load_audio(Recording("r1", track=track, samples=(8000, np.stack(channels))), 8000)


@pytest.fixture(scope="module")
def ann():
    return speak("The river was wide, and nobody had a boat to cross it that morning.", 190)


@pytest.fixture(scope="module")
def bo():
    return speak("Seven green tables stood in the garden, under a very large moon.", 90)


@pytest.mark.parametrize(
    "other",
    [
        lambda voice: 0 * voice,
        lambda voice: hiss(0.1),
        lambda voice: hiss(0.1) * (np.arange(LENGTH) % 8000 < 2000),
        lambda voice: 0.01 * voice + hiss(1e-3),
        lambda voice: -2 * np.roll(voice, 900) + hiss(0.02),
        lambda voice: apply_effect(voice, 8000, "far:1")[0][:LENGTH],
    ],
    ids=["silent", "noise", "bursts", "crosstalk", "late and inverted", "across a room"],
)
def test_one_talker_is_read_from_the_clearer_channel(ann, other):
    for channels in ((ann, other(ann)), (other(ann), ann)):
        np.testing.assert_allclose(loaded(*channels), ann, atol=1e-6)


@pytest.mark.parametrize("crosstalk", [0, 0.03, 0.3])
def test_two_talkers_need_a_choice(ann, bo, crosstalk):
    turn = np.arange(LENGTH) < LENGTH / 2
    first, second = ann * turn, bo * ~turn
    call = first + crosstalk * second, second + crosstalk * first
    with pytest.raises(VoxcueError, match=r"different talkers.*--track") as caught:
        loaded(*call)
    assert caught.type is VoxcueError
    for track in (0, 1):
        np.testing.assert_allclose(loaded(*call, track=track), call[track], atol=1e-6)


def test_a_folder_and_the_api_can_choose(tmp_path, capsys, ann, bo):
    soundfile.write(tmp_path / "call.wav", np.stack([ann, bo], axis=1), 8000)
    assert main(["check", str(tmp_path)]) == 1
    assert "different talkers" in capsys.readouterr().out
    assert main(["check", str(tmp_path), "--track", "B"]) == 0
    side = voxcue.as_recording(tmp_path / "call.wav", track="B")
    np.testing.assert_allclose(load_audio(side, 8000), bo, atol=1e-4)
