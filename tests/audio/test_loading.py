import io
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from voxcue.audio import loading as audio
from voxcue.audio.loading import UnreadableAudio, duration, load_audio
from voxcue.audio.recording import Recording
from voxcue.audio.sources import rereadable
from voxcue.errors import VoxcueError


def tone(rate, seconds=2.0, hertz=440):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def saved(path, samples, rate=8000, **options):
    soundfile.write(path, samples, rate, **options)
    return Recording("r1", str(path))


def assert_is_tone(samples, seconds=2.0, hertz=440):
    assert samples.dtype == np.float32
    assert len(samples) / 8000 == pytest.approx(seconds, abs=0.1)
    assert samples.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.05)
    peak = np.abs(np.fft.rfft(samples)).argmax() * 8000 / len(samples)
    assert peak == pytest.approx(hertz, abs=2)


FORMATS = [
    ("WAV", "PCM_U8", 8000),
    ("WAV", "PCM_16", 11025),
    ("WAV", "PCM_24", 44100),
    ("WAV", "PCM_32", 48000),
    ("WAV", "FLOAT", 16000),
    ("WAVEX", "PCM_24", 22050),
    ("FLAC", "PCM_16", 16000),
    ("MP3", "MPEG_LAYER_III", 16000),
    ("OGG", "OPUS", 16000),
    ("OGG", "VORBIS", 16000),
    ("AIFF", "PCM_16", 16000),
    ("CAF", "PCM_16", 16000),
    ("NIST", "PCM_16", 16000),
    ("NIST", "ULAW", 8000),
]


@pytest.mark.parametrize(("kind", "subtype", "rate"), FORMATS)
def test_formats_come_at_one_scale_and_rate(tmp_path, kind, subtype, rate):
    recording = saved(tmp_path / "a.audio", tone(rate), rate, format=kind, subtype=subtype)
    assert_is_tone(load_audio(recording, 8000))
    assert_is_tone(load_audio(replace(recording, start=0.5, end=1.5), 8000), seconds=1)
    assert duration(recording) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("kind", "subtype", "rate"), FORMATS)
def test_cut_off_files_are_unreadable(tmp_path, kind, subtype, rate):
    path = tmp_path / "a.audio"
    recording = saved(path, tone(rate, 4), rate, format=kind, subtype=subtype)
    whole = path.read_bytes()
    for size in (0, 20, len(whole) * 2 // 3):
        path.write_bytes(whole[:size])
        with pytest.raises(UnreadableAudio, match=r"r1 .*a\.audio"):
            load_audio(recording, 8000)


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_streamed_wav_states_no_size(tmp_path, size):
    recording = saved(tmp_path / "a.wav", tone(8000))
    content = bytearray((tmp_path / "a.wav").read_bytes())
    content[4:8] = content[40:44] = size.to_bytes(4, "little")
    (tmp_path / "a.wav").write_bytes(content)
    assert_is_tone(load_audio(recording, 8000))


def shortened(samples):
    """Shorten version 2, with no prediction: each sample is one Rice code."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value % (1 << bits), f"0{bits}b")

    little_endian_16_bit, block, quit_command = 5, 256, 4
    header = (little_endian_16_bit, 1, block, 0, 0, 0)
    bits = "".join(rice(9, 2) + rice(field, 9) for field in header)
    for values in samples.reshape(-1, block).tolist():
        bits += rice(0, 2) + rice(13, 3)
        bits += "".join(rice(2 * v if v >= 0 else 2 * ~v + 1, 14) for v in values)
    bits += rice(quit_command, 2)
    bits += "0" * (-len(bits) % 32)
    return b"ajkg\x02" + int(bits, 2).to_bytes(len(bits) // 8, "big")


def test_shortened_sphere_is_decoded_exactly(tmp_path):
    samples = (tone(8000, 2.048) * 32768).astype(np.int16)
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(samples)}\n"
        "sample_rate -i 8000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n"
        "sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    (tmp_path / "a.sph").write_bytes(header.encode().ljust(1024) + shortened(samples))
    recording = Recording("r1", str(tmp_path / "a.sph"))
    assert np.array_equal(load_audio(recording, 8000) * 32768, samples)
    assert np.array_equal(load_audio(replace(recording, start=1), 8000) * 32768, samples[8000:])


def test_resampling_does_not_alias_or_depend_on_blocks(tmp_path, monkeypatch):
    recording = saved(tmp_path / "a.wav", tone(16000, hertz=4200), 16000, subtype="FLOAT")
    whole = load_audio(recording, 8000)
    assert np.abs(whole[1000:-1000]).max() < 1e-4
    monkeypatch.setattr("voxcue.audio.decoders.BLOCK", 1000)
    np.testing.assert_allclose(load_audio(recording, 8000), whole, atol=1e-6)


def test_a_track_is_taken_as_asked(tmp_path):
    call = saved(tmp_path / "a.wav", np.stack([tone(8000), tone(8000, hertz=1000)], axis=1))
    assert_is_tone(load_audio(replace(call, track=0), 8000))
    assert_is_tone(load_audio(replace(call, track=1), 8000), hertz=1000)
    with pytest.raises(VoxcueError, match="has 2 channels") as caught:
        load_audio(replace(call, track=2), 8000)
    assert caught.type is VoxcueError


def test_near_identical_channels_are_one(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.01, 16000)
    stereo = np.stack([tone(8000), 0.8 * tone(8000) + noise], axis=1)
    assert_is_tone(load_audio(saved(tmp_path / "a.wav", stereo), 8000))


def test_segments_are_clipped(tmp_path):
    recording = saved(tmp_path / "a.wav", tone(8000))
    whole = load_audio(recording, 8000)
    assert np.array_equal(load_audio(replace(recording, start=1, end=2.001), 8000), whole[8000:])
    with pytest.raises(UnreadableAudio, match=r"not within the 2\.00 s"):
        load_audio(replace(recording, start=3, end=4), 8000)


def test_commands(tmp_path):
    path = shlex.quote(saved(tmp_path / "it's $é; JOB.wav", tone(8000)).source)
    for command in (f"cat {path} | cat", f"echo 'a | warning' >&2; cat {path}"):
        assert_is_tone(load_audio(Recording("r1", command, is_command=True), 8000))
    for command in (f"cat {path}; exit 1", "false | cat"):
        with pytest.raises(VoxcueError, match=r"r1 .*exited with 1") as caught:
            load_audio(Recording("r1", command, is_command=True), 8000)
        assert caught.type is VoxcueError


def test_a_missing_file_is_not_merely_skipped(tmp_path):
    with pytest.raises(VoxcueError, match=r"r1 .*absent\.wav.*No such file") as caught:
        load_audio(Recording("r1", str(tmp_path / "absent.wav")), 8000)
    assert caught.type is VoxcueError


def test_a_program_may_stop_reading_its_pipe(tmp_path):
    path = saved(tmp_path / "a.wav", tone(8000)).source
    command = f"cat {path} /dev/zero | head -c {(tmp_path / 'a.wav').stat().st_size}"
    assert_is_tone(load_audio(Recording("r1", command, is_command=True), 8000))


def test_samples_in_memory():
    floats = tone(16000)
    for samples in (
        *(floats, floats[None], np.stack([floats, floats]), np.stack([floats, floats], axis=1)),
        *((floats * 2**15).astype(kind) for kind in ("i2", "i4", "i8", "f2")),
        *(((floats + 1) * 2 ** (8 * n - 1)).astype(f"u{n}") for n in (1, 2, 4)),
        (floats * 2**31).astype("i4"),
    ):
        assert_is_tone(load_audio(Recording("r1", samples=(16000, samples)), 8000))
    for samples in (np.zeros(0), np.full(100, np.nan), np.array(["a"]), np.ones((9, 9, 9))):
        with pytest.raises(UnreadableAudio):
            load_audio(Recording("r1", samples=(16000, samples)), 8000)


@pytest.mark.parametrize(("scale", "offset"), [(2**15, 0), (2**23, 0), (2**31, 0), (1, 0.05)])
def test_neither_scale_nor_offset_matters(tmp_path, scale, offset):
    expected = load_audio(Recording("r1", samples=(16000, tone(16000) / 10)), 8000)
    samples = (tone(16000) / 10 + offset) * scale
    in_file = saved(tmp_path / "a.wav", samples, 16000, subtype="FLOAT")
    for recording in (in_file, Recording("r1", samples=(16000, samples))):
        np.testing.assert_allclose(load_audio(recording, 8000), expected, atol=1e-6)


def test_floats_over_full_scale_are_not_clipped_but_a_spike_is():
    assert_is_tone(load_audio(Recording("r1", samples=(8000, 3 * tone(8000))), 8000) / 2)
    spiked = np.r_[tone(8000), 1000]
    assert_is_tone(load_audio(Recording("r1", samples=(8000, spiked)), 8000))


def test_an_effect_is_applied(tmp_path):
    recording = saved(tmp_path / "a.wav", tone(16000, hertz=6000), 16000)
    heard = load_audio(replace(recording, effect="tel:1"), 16000)
    assert len(heard) == pytest.approx(32000, abs=400)
    assert np.abs(np.fft.rfft(heard)).argmax() * 16000 / len(heard) < 4000


def test_only_what_is_read_counts_towards_the_length_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "MOST_HOURS", 1 / 3600)
    recording = saved(tmp_path / "a.wav", tone(8000))
    with pytest.raises(VoxcueError, match="longer than"):
        load_audio(recording, 8000)
    assert len(load_audio(replace(recording, end=0.5), 8000)) == 4000


def test_decode_audio_writes_the_track_as_wav(tmp_path):
    call = saved(tmp_path / "a.flac", np.stack([tone(8000), tone(8000, hertz=1000)], axis=1))
    command = [sys.executable, "-m", "voxcue", "step", "decode-audio", "--track=B", call.source]
    samples, _ = soundfile.read(io.BytesIO(subprocess.check_output(command)), dtype="float32")
    assert_is_tone(samples, hertz=1000)


def test_one_decoding_serves_both_rates_and_changes_nothing(tmp_path):
    recording = saved(tmp_path / "a.wav", tone(44100), 44100)
    wanted, once = [load_audio(recording, rate) for rate in (8000, 16000)], rereadable(recording)
    np.testing.assert_array_equal(load_audio(once, 8000), wanted[0])
    (tmp_path / "a.wav").unlink()
    np.testing.assert_array_equal(load_audio(once, 16000), wanted[1])
