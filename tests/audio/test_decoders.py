import io
from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile

from voxcue.audio import loading
from voxcue.audio.loading import UnreadableAudio, duration, load_audio, load_with_rate
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.errors import VoxcueError

TIME = np.arange(3 * 16000) / 16000
SWEEP = np.r_[np.zeros(32000), 0.5 * np.sin(2 * np.pi * (200 + 100 * TIME) * TIME)]
"""After silence, from which a variable-rate file's length is estimated wrongly."""


def encoded(path, kind, codec, piped=False):
    content = io.BytesIO()
    target = SimpleNamespace(write=content.write) if piped else content
    with av.open(target, "w", format=kind) as container:
        stream = container.add_stream(codec, rate=16000, layout="mono", bit_rate=32000)
        if codec == "libmp3lame":
            stream.codec_context.options = {"flags": "+qscale", "global_quality": "472"}
        frame = av.AudioFrame.from_ndarray(SWEEP[None].astype("f4"), "fltp", "mono")
        frame.sample_rate, frame.pts = 16000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    path.write_bytes(content.getvalue())
    return Recording("r1", str(path))


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * 8000 / len(samples)


@pytest.mark.parametrize(
    ("kind", "codec", "piped"),
    [
        ("flac", "flac", True),
        ("mp3", "libmp3lame", True),
        ("adts", "aac", True),
        ("webm", "libopus", True),
        ("ogg", "flac", False),
        ("asf", "wmav2", False),
        ("mov", "aac", False),
        ("caf", "pcm_s16le", False),
    ],
)
def test_what_ffmpeg_writes_is_read_whatever_its_name(tmp_path, kind, codec, piped):
    recording = encoded(tmp_path / "a.take", kind, codec, piped)
    assert len(load_audio(recording, 8000)) / 8000 == pytest.approx(5, abs=0.15)
    assert duration(recording) == pytest.approx(5, abs=0.15)
    segment = load_audio(replace(recording, start=3.9, end=4.1), 8000)
    assert (len(segment), pitch(segment)) == (1600, pytest.approx(600, abs=25))

    (tmp_path / "README").write_text("About these files.\n" * 100)
    (tmp_path / "cover.jpg").write_bytes(b"\xff\xd8" + np.random.default_rng(0).bytes(50000))
    for data in (tmp_path, tmp_path / "a.take"):
        assert [r.source for r in read_data(data)] == [recording.source]


@pytest.mark.parametrize(("kind", "codec"), [("flac", "flac"), ("mp3", "libmp3lame")])
def test_the_limit_is_on_the_true_length(tmp_path, monkeypatch, kind, codec):
    recording = encoded(tmp_path / "a", kind, codec, piped=True)
    monkeypatch.setattr(loading, "MOST_HOURS", 5.5 / 3600)
    assert len(load_audio(recording, 8000)) >= 5 * 8000
    monkeypatch.setattr(loading, "MOST_HOURS", 4.5 / 3600)
    with pytest.raises(VoxcueError, match="longer than"):
        duration(recording)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile a.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\na.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(tmp_path, playlist):
    soundfile.write(tmp_path / "a.wav", SWEEP, 16000)
    for name in ("list.m3u8", "list.wav"):
        (tmp_path / name).write_text(playlist)
        with pytest.raises(UnreadableAudio):
            load_audio(Recording("r1", str(tmp_path / name)), 8000)


def test_shortened_mu_law_names_its_cure(tmp_path):
    header = (
        "NIST_1A\n   1024\nchannel_count -i 2\nsample_count -i 8000\nsample_rate -i 8000\n"
        "sample_n_bytes -i 1\nsample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n"
    )
    (tmp_path / "a.sph").write_bytes(header.encode().ljust(1024) + b"ajkg\x02" + bytes(999))
    with pytest.raises(UnreadableAudio, match="sph2pipe"):
        load_audio(Recording("r1", str(tmp_path / "a.sph")), 8000)


def test_opus_keeps_the_rate_that_it_was_made_from(tmp_path):
    samples, rate = load_with_rate(encoded(tmp_path / "a.opus", "ogg", "libopus"))
    assert (len(samples), rate) == (len(SWEEP), 16000)
