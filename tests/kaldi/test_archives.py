import numpy as np
import pytest

from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Wave, read_table, read_value, write_table
from voxcue.kaldi.programs import flags, kaldi_scratch
from voxcue.kaldi.values import rounded

random = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("copy-feats", random.normal(size=(7, 3)).astype("f")),
        ("copy-vector", random.normal(size=5).astype("f")),
        ("copy-int-vector", np.array([3, -1, 70000], np.int32)),
        ("copy-int-vector", np.zeros(0, np.int32)),
    ],
)
def test_values_come_back_from_kaldi_as_they_went(program, value):
    with kaldi_scratch() as kaldi:
        copied = kaldi.filter(program, {"é<b>": value, "second": value})
    assert list(copied) == ["é<b>", "second"]
    np.testing.assert_array_equal(copied["second"], value, strict=True)


def test_waves_come_back_from_kaldi_as_they_went():
    wave = Wave(8000, random.integers(-9000, 9000, 801).astype(np.int16))
    with kaldi_scratch() as kaldi:
        copied = kaldi.filter("wav-copy", {"a": wave, "b": wave})["b"]
    assert (copied.rate, copied.samples.tolist()) == (8000, wave.samples.tolist())


def test_an_offset_finds_its_value(tmp_path):
    offsets = write_table(tmp_path / "a:b.ark", {"a": np.zeros((2, 2)), "b": np.eye(3)})
    np.testing.assert_array_equal(read_value(f"{tmp_path}/a:b.ark:{offsets['b']}"), np.eye(3))


@pytest.mark.parametrize(
    "option", ["--compression-method=2", "--compression-method=3", "--compression-method=5"]
)
def test_compressed_matrices_are_read_as_kaldi_reads_them(option):
    matrix = random.normal(size=(300, 5)).astype("f") * np.arange(5, dtype="f")
    with kaldi_scratch() as kaldi:
        ours = kaldi.filter("copy-feats", {"a": matrix, "b": matrix}, "--compress", option)["b"]
        assert b"\0BCM" in (kaldi.folder / "out.ark").read_bytes()
        kaldi.run("copy-feats", "ark:out.ark", "ark:plain")
        np.testing.assert_allclose(ours, kaldi.read("plain")["b"], atol=1e-5, strict=True)


@pytest.mark.parametrize("scale", [0, 1e-3, 1, 127.9999])
def test_a_rounded_matrix_is_stored_in_half_the_bytes_without_loss(scale):
    matrix = scale * np.vstack([random.uniform(-1, 1, (300, 5)), -np.ones(5)]).astype("f")
    expected = rounded(matrix)
    np.testing.assert_allclose(expected, matrix, rtol=0, atol=scale / 2**14)
    with kaldi_scratch() as kaldi:
        write_table(kaldi.folder / "half", {"a": expected}, compress=True)
        assert (kaldi.folder / "half").stat().st_size < 0.51 * matrix.nbytes
        np.testing.assert_array_equal(kaldi.read("half")["a"], expected, strict=True)
        kaldi.run("copy-feats", "ark:half", "ark:plain")
        np.testing.assert_allclose(kaldi.read("plain")["a"], expected, atol=1e-6 * scale)


def test_text_matrices_are_read():
    matrix = random.normal(size=(4, 3)).astype("f")
    with kaldi_scratch() as kaldi:
        kaldi.run("copy-feats", kaldi.write("in", {"a": matrix, "b": matrix}), "ark,t:out")
        np.testing.assert_allclose(kaldi.read("out")["b"], matrix, rtol=1e-5, strict=True)


def test_a_cut_off_archive_is_refused(tmp_path):
    path = tmp_path / "cut.ark"
    write_table(path, {"a": np.eye(30)})
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(VoxcueError, match="cut off"):
        read_table(path)


@pytest.mark.parametrize("options", [{"vtln-map": "ark:touch x|"}, {"config=x --a": 1}])
def test_an_option_cannot_smuggle_text_to_kaldi(options):
    with pytest.raises(VoxcueError, match="give a number"):
        flags(options)
