"""Whatever window and edge rule the MFCCs have, every stream has a row for each of their frames."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from made_up import OneBatch, batch_of

from voxcue.audio.frames import with_length
from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError
from voxcue.streams.audio import as_wave
from voxcue.streams.cepstra import Cepstra, Frames, SpeechDetection
from voxcue.streams.pitch import Pitch
from voxcue.streams.vtln import WarpedCepstra
from voxcue.streams.windows import speech_windows

pytestmark = pytest.mark.skipif(not shutil.which("compute-vad"), reason="needs Kaldi")

WARPED = WarpedCepstra("audio", "vad")


def streams_of(speech, options):
    audio, whole = {"a": as_wave(speech, 8000)}, {"a": np.ones(len(speech) // 80)}
    mfcc = Cepstra("audio", options=options).of(audio)
    vad = SpeechDetection("mfcc").decisions(mfcc, whole)
    batch = batch_of(audio=audio, vad=vad, kept=whole, plp=Cepstra("audio", "plp").of(audio))
    return replace(batch, recordings={"a": Recording("a", samples=(8000, speech))})


@pytest.fixture(scope="module")
def warps(speech, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vtln")
    WARPED.train(OneBatch(streams_of(speech, {"snip-edges": False})), folder)
    return folder


@pytest.mark.parametrize(
    ("options", "spare"), [({"snip-edges": False}, 2), ({"frame-length": 20}, 1)]
)
def test_streams_follow_the_cepstra(speech, warps, options, spare):
    batch = streams_of(speech, options)
    frames = len(batch["vad"]["a"])
    assert frames == len(batch["plp"]["a"]) + spare
    for extractor in (WARPED, Pitch("audio", "vad"), Frames("plp", "vad", speech_only=False)):
        assert len(dict(extractor.extract(batch, warps))["a"]) == frames
    (window,) = speech_windows(batch, "vad", "kept")
    assert len(window.samples) == 160 * len(window.speech)


def test_frames_keep_their_time(speech):
    waves = {"a": as_wave(speech, 8000)}
    usual = Cepstra("audio").of(waves)["a"][:, 0]
    other = Cepstra("audio", options={"snip-edges": False}).of(waves)["a"][:, 0]
    fitted = with_length(usual, len(other))
    errors = [np.abs(np.roll(fitted, shift) - other).mean() for shift in (-1, 0, 1)]
    assert np.argmin(errors) == 1


def test_another_frame_shift_or_rate_is_refused(speech):
    with pytest.raises(VoxcueError, match="leave frame-shift at 10"):
        dict(Pitch("audio", "vad").extract(streams_of(speech, {"frame-shift": 20}), None))
    with pytest.raises(VoxcueError, match=r"8000 Hz.*\[stream\.audio\]"):
        streams_of(speech, {"sample-frequency": 16000})
