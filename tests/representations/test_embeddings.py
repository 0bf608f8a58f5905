from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from voxcue import as_recording
from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import InputBatch
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Wave, write_table
from voxcue.kaldi.programs import Kaldi
from voxcue.representations.embeddings import ArchiveEmbedding, Embedding, OnnxEmbedding

NOISE = np.random.default_rng(0).integers(-3000, 3000, 16000).astype(np.int16)
WEIGHTS = np.random.default_rng(1).normal(size=(80, 6)).astype("f")


def extracted(extractor, folder, rate=16000, **samples):
    recordings = {key: Recording(key, samples=(rate, own)) for key, own in samples.items()}
    vad = {key: np.ones(len(own) * 100 // rate) for key, own in samples.items()}
    batch = InputBatch(recordings, {"vad": vad}.get, load=None)
    return dict(extractor.extract(batch, extractor.load(folder))), batch.skipped


@pytest.fixture
def archived(tmp_path):
    write_table(tmp_path / "x.ark", {"a": np.ones(3, "f"), "zeros": np.zeros(3, "f")})
    extractor = ArchiveEmbedding(str(tmp_path / "x.ark"), "vad")
    extractor.train(SimpleNamespace(recordings=[Recording("a")]), tmp_path / "model")
    return extractor


def test_recordings_without_a_vector_are_listed(archived, tmp_path):
    vectors, skipped = extracted(archived, tmp_path / "model", a=NOISE, b=NOISE, zeros=NOISE)
    assert {key: vector.tolist() for key, vector in vectors.items()} == {"a": [1, 1, 1]}
    assert list(skipped) == ["b", "zeros"]


def test_no_archive_gives_no_vectors(archived, tmp_path):
    assert extracted(replace(archived, archive=""), tmp_path / "model", a=NOISE)[0] == {}


def test_another_size_is_refused_naming_both(archived, tmp_path):
    write_table(tmp_path / "x.ark", {"a": np.ones(5, "f")})
    with pytest.raises(VoxcueError, match=r"of 5 dimensions.*trained on 3"):
        archived.load(tmp_path / "model")


def test_an_archive_of_other_ids_is_refused(archived, tmp_path):
    with pytest.raises(VoxcueError, match=r"vectors for a, zeros.*\(other\)"):
        archived.train(SimpleNamespace(recordings=[Recording("other")]), tmp_path)


@pytest.fixture
def network(tmp_path, all_is_speech):
    """A trained stream whose original model file is gone, as in a model pack."""
    onnx = pytest.importorskip("onnx")
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 13]>
        speaker (float[1, T, 80] feats) => (float[1, 6] embs) {
            projected = MatMul(feats, weights)
            active = Relu(projected)
            embs = ReduceMean<axes = [1], keepdims = 0>(active)
        }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "weights"))
    onnx.save(model, tmp_path / "speaker.onnx")
    extractor = OnnxEmbedding(str(tmp_path / "speaker.onnx"), "vad")
    extractor.train(None, tmp_path)
    (tmp_path / "speaker.onnx").unlink()
    return extractor


def test_the_network_hears_kaldis_centred_filter_bank(network, tmp_path):
    options = "--num-mel-bins=80", "--dither=0", "--window-type=hamming"
    bands = Kaldi(tmp_path).filter("compute-fbank-feats", {"a": Wave(16000, NOISE)}, *options)["a"]
    expected = np.maximum((bands - bands.mean(axis=0)) @ WEIGHTS, 0).mean(axis=0)
    vectors, _ = extracted(network, tmp_path, a=NOISE, long=np.tile(NOISE, 40))
    np.testing.assert_allclose(vectors["a"], expected, rtol=1e-3)
    np.testing.assert_allclose(vectors["long"], expected, rtol=0.1)


@pytest.mark.parametrize("is_opus", [False, True])
def test_upsampled_telephone_speech_has_no_mirror_image(all_is_speech, tmp_path, is_opus):
    soundfile.write(tmp_path / "a.ogg", NOISE, 8000, "OPUS", compression_level=0.99)
    recording = (
        as_recording(tmp_path / "a.ogg") if is_opus else Recording("a", samples=(8000, NOISE))
    )
    upsampled = InputBatch({"a": recording}, None, None).audio("a", 16000)
    power = np.abs(np.fft.rfft(upsampled * np.hanning(len(upsampled)))) ** 2
    assert power[len(power) // 2 + 20 :].max() < 1e-9 * power.max()


def test_a_network_of_other_bands_is_refused(network, tmp_path):
    with pytest.raises(VoxcueError, match=r"40 bands.*80"):
        extracted(replace(network, options={"num-mel-bins": 40}), tmp_path, a=NOISE)


def test_a_file_that_is_no_network_is_refused(network, tmp_path):
    (tmp_path / "model.onnx").write_text("not found")
    with pytest.raises(VoxcueError, match="is no ONNX model"):
        network.load(tmp_path)


def test_the_work_folders_archive_takes_the_models_place_once_it_is_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    extractor = Embedding("vad", archive="data/embeddings.ark")
    assert list(extractor.files()) == ["model"]
    assert list(replace(extractor, model="").files()) == ["archive"]
    (tmp_path / "data").mkdir()
    write_table(tmp_path / extractor.archive, {"a": np.ones(3, "f")})
    assert list(extractor.files()) == ["archive"]
    extractor.train(SimpleNamespace(recordings=[Recording("a")]), tmp_path / "model")
    assert extracted(extractor, tmp_path / "model", a=NOISE)[0]["a"].tolist() == [1, 1, 1]
