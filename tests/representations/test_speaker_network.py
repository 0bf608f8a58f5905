"""Each toolkit's front end and layout, on small networks that are built here."""

import numpy as np
import pytest
from networks import vector, write_network

from voxcue import onnx_sessions
from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import InputBatch
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Wave
from voxcue.kaldi.programs import Kaldi
from voxcue.models.filter_banks import KaldiBank, NemoBank
from voxcue.representations.embeddings import Embedding
from voxcue.representations.speaker_network import LEVEL, SpeakerNetwork

WAVE = np.random.default_rng(0).normal(0, LEVEL * 32768, 16000).astype(np.int16)
SAMPLES = WAVE / np.float32(32768)


@pytest.mark.parametrize(
    ("layout", "metadata", "window", "rate", "bands"),
    [
        ("3d-speaker", {}, "povey", 16000, 80),
        ("wespeaker", {}, "hamming", 16000, 80),
        ("wespeaker", {"framework": "3d-speaker"}, "povey", 16000, 80),
        ("3d-speaker", {"framework": "wespeaker", "sample_rate": 8000}, "hamming", 8000, 40),
    ],
)
def test_networks_hear_kaldis_filter_bank(tmp_path, layout, metadata, window, rate, bands):
    options = f"--num-mel-bins={bands}", f"--window-type={window}", f"--sample-frequency={rate}"
    waves = {"a": Wave(rate, WAVE)}
    frames = Kaldi(tmp_path).filter("compute-fbank-feats", waves, "--dither=0", *options)["a"]
    frames = frames - frames.mean(axis=0)
    network = SpeakerNetwork(write_network(tmp_path / "a.onnx", layout, bands=bands, **metadata))
    np.testing.assert_allclose(network.filter_bank(SAMPLES), frames, atol=5e-3)
    np.testing.assert_allclose(network.embed(SAMPLES), vector(frames), rtol=1e-3)


@pytest.mark.parametrize(
    ("metadata", "bands", "length"),
    [({}, 80, 400), ({"framework": "nemo", "window_size_ms": 20, "feat_dim": 64}, 64, 320)],
)
def test_nemos_networks_hear_their_own_front_end(tmp_path, metadata, bands, length):
    oracle = pytest.importorskip("transformers.audio_utils")
    filters = oracle.mel_filter_bank(257, bands, 0, 8000, 16000, "slaney", "slaney")
    window = oracle.window_function(length, "hann", periodic=False, frame_length=512)
    emphasised = SAMPLES - 0.97 * np.append([0], SAMPLES[:-1])
    logs = np.log(oracle.spectrogram(emphasised, window, 512, 160, power=2).T @ filters + 2**-24)
    frames = (logs - logs.mean(axis=0)) / logs.std(axis=0, ddof=1)
    network = SpeakerNetwork(write_network(tmp_path / "a.onnx", "nemo", bands=bands, **metadata))
    np.testing.assert_allclose(network.filter_bank(SAMPLES), frames, atol=1e-3)
    np.testing.assert_allclose(network.embed(SAMPLES), vector(frames), rtol=0.01)


@pytest.mark.parametrize("bank", [KaldiBank(16000, 80), NemoBank(16000, 80), KaldiBank(8000, 128)])
def test_silence_gives_finite_frames(bank):
    assert np.isfinite(bank(np.zeros(8000, np.float32))).all()


def test_the_level_does_not_count(tmp_path):
    network = SpeakerNetwork(write_network(tmp_path / "a.onnx"))
    np.testing.assert_allclose(network.embed(SAMPLES / 3000), network.embed(SAMPLES), rtol=1e-3)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [({"framework": "whisper"}, "WeSpeaker or NeMo"), ({"sample_rate": "16k"}, "'16k' for sample")],
)
def test_other_models_are_refused(tmp_path, metadata, message):
    with pytest.raises(VoxcueError, match=message):
        SpeakerNetwork(write_network(tmp_path / "a.onnx", **metadata)).embed(SAMPLES)


def test_a_local_model_travels_in_the_pack_and_hears_only_speech(tmp_path, speech):
    extractor = Embedding("spoken", model=str(write_network(tmp_path / "a.onnx", "nemo")))
    extractor.train(None, tmp_path / "model")
    (tmp_path / "a.onnx").unlink()
    beep = 0.3 * np.sin(np.arange(8000) * np.pi / 4, dtype=np.float32)
    sounds = {"plain": speech, "beeped": np.append(beep, speech), "beep": beep}
    batch = InputBatch({k: Recording(k, samples=(8000, v)) for k, v in sounds.items()}, None, None)
    found = {key: batch.speech(key) for key in sounds}
    batch.read = lambda name: {k: own.spoken[own.kept] for k, own in found.items() if own}
    vectors = dict(extractor.extract(batch, network := extractor.load(tmp_path / "model")))
    assert list(vectors) == ["plain", "beeped"]
    uncut = network.embed(batch.audio("beeped", 16000, np.ones(len(sounds["beeped"]) // 80)))
    moved = [np.linalg.norm(each - vectors["plain"]) for each in (vectors["beeped"], uncut)]
    assert moved[0] < moved[1] / 4


def test_the_cache_of_optimised_graphs_changes_nothing(tmp_path, monkeypatch):
    def embedded(seed=0):
        path = write_network(tmp_path / "a.onnx", seed=seed, framework="wespeaker")
        return SpeakerNetwork(path).embed(SAMPLES).tolist()

    expected = embedded()
    monkeypatch.setenv("VOXCUE_CACHE", str(tmp_path))
    monkeypatch.setattr("voxcue.onnx_sessions.WORTH_CACHING", 0)
    assert embedded() == embedded() == expected
    (cached,) = (tmp_path / "optimised").glob("*.onnx")
    assert embedded(seed=1) != expected
    cached.write_bytes(cached.read_bytes()[:100])
    assert embedded() == expected


def test_a_gpu_that_onnxruntime_cannot_use_is_done_without(tmp_path, monkeypatch, caplog):
    path = write_network(tmp_path / "a.onnx")
    expected = SpeakerNetwork(path).embed(SAMPLES).tolist()
    monkeypatch.setenv("VOXCUE_DEVICE", "cuda")
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: [onnx_sessions.CPU])
    onnx_sessions._has_gpu_support.cache_clear()
    for _ in range(2):
        assert SpeakerNetwork(path).embed(SAMPLES).tolist() == expected
    assert caplog.text.count("install onnxruntime-gpu") == 1
