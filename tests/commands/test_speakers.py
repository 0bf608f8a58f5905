"""`voxcue enrol`, `identify` and `embed`."""

import shutil
import subprocess

import numpy as np
import pytest
import soundfile

from voxcue import Pack
from voxcue.cli import main
from voxcue.kaldi.vectors import read_vectors
from voxcue.spreadsheets import read_tsv


@pytest.fixture
def voxcue(small_pack, tmp_path, monkeypatch):
    """Runs a command among two speakers' folders, and one with silence alone."""
    model, clips = small_pack
    monkeypatch.chdir(tmp_path)
    for speaker in ("ann", "=1+1", "mute"):
        (tmp_path / "data" / speaker).mkdir(parents=True)
    for clip, name in zip(clips, ("ann/a1", "ann/a2", "=1+1/b"), strict=True):
        shutil.copy(clip, f"data/{name}.flac")
    soundfile.write("data/mute/zeros.wav", np.zeros(8000), 8000)
    return lambda line: main([*line.split(), "--model", str(model), "--nj", "1"])


def test_enrol_list_identify_and_remove(voxcue, tmp_path, capsys, caplog):
    assert voxcue("enrol --data data --speakers store") == 0
    assert "no speech to enrol for 1 speakers: mute" in caplog.text
    assert main(["enrol", "--speakers", "store", "--list"]) == 0
    listed = [line.split("\t")[:2] for line in capsys.readouterr().out.splitlines()]
    assert listed == [["speaker", "recordings"], ["'=1+1", "1"], ["ann", "2"]]

    assert voxcue("identify --data data --speakers store --out who --stranger-prior 0") == 0
    header, *rows = read_tsv(tmp_path / "who")
    assert header[:5] == ["id", "speaker", "log_likelihood_ratio", "probability", "candidate_1"]
    assert [row[:2] for row in rows[:3]] == [["a1", "ann"], ["a2", "ann"], ["b", "=1+1"]]
    assert rows[3] == ["zeros", "", "0", *[""] * 5]

    assert main(["enrol", "--speakers", "store", "--remove", "ann"]) == 0
    line = "identify --data data/ann/a1.flac --speakers store --out who --stranger-prior 0.99"
    assert voxcue(line) == 0
    _, (key, speaker, ratio, _, *candidates) = read_tsv(tmp_path / "who")
    assert (key, speaker, candidates) == ("a1", "", ["=1+1", ratio])


def test_a_folder_whose_name_is_not_utf8_is_a_speaker_too(voxcue, tmp_path, capsys):
    (tmp_path / "data/ann").rename("data/Jos\udce9")
    assert voxcue("enrol --data data --speakers store") == 0
    assert main(["enrol", "--speakers", "store", "--list"]) == 0
    assert "Jos\\xe9\t2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("enrol --data data/mute --speakers new", "no recording has usable speech"),
        ("enrol --data data/ann --speakers data", "is no speaker store"),
        ("identify --data data --speakers new --out who", "there is no"),
        ("identify --data data --speakers mine.scp --out mine.scp", "is an input too"),
        ("identify --data data --speakers new --out who --stranger-prior 50", "under 1"),
        ("embed --data data --out mine.ark", "mine.scp was not written by this command"),
        ("embed --data data --out x.ark --system fused", "no vectors of 'fused'; it has: gmm"),
        ("embed --data data/mute --out x.ark", "no recording has a vector"),
    ],
)
def test_refusals_write_nothing(voxcue, tmp_path, capsys, line, message):
    (tmp_path / "mine.scp").write_text("mine")
    assert voxcue(line) == 1
    assert message in capsys.readouterr().err
    files = {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}
    assert {name: text for name, text in files.items() if text} == {"mine.scp": "mine"}


def test_embed_writes_the_python_calls_vectors_for_kaldi(voxcue, small_pack, tmp_path):
    pack, found = Pack.load(small_pack[0]), []
    for flag in ("", "--compensated"):
        assert voxcue(f"embed --data data --out out/x.ark {flag}") == 0
        vectors = read_vectors(tmp_path / "out/x.scp")
        assert list(vectors) == list(read_vectors(tmp_path / "out/x.ark")) == ["a1", "a2", "b"]
        rows = pack.embed(small_pack[1], "data/mute/zeros.wav", compensated=bool(flag))
        np.testing.assert_allclose(rows[:3], list(vectors.values()), atol=1e-3)
        assert np.isnan(rows[3]).all()
        found.append(rows[:3])
    assert not np.allclose(*found, atol=0.01)
    done = subprocess.run(["copy-vector", "scp:out/x.scp", "ark,t:-"], capture_output=True)
    assert len(done.stdout.splitlines()) == 3
