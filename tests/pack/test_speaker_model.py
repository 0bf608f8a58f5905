"""The embedding from audio, through the recipe and its pack: with the model, and without."""

import os
import subprocess

import numpy as np
import pytest
from networks import write_network

from voxcue import Pack, VoxcueError
from voxcue.corpus.intake import read_data
from voxcue.kaldi.archives import write_table
from voxcue.representations.speaker_model import OWN_COPY
from voxcue.root import recipe_root

CONF = f"""
include = '{recipe_root() / "tests/faults/short.conf"}'
systems = ["gmm", "embedding"]
"""
GRID = """#!/bin/sh
exec env -i PATH="$PATH" bash -c '. ./path.sh && exec utils/run_local.sh "$@"' grid "$@"
"""


def run(folder, *options, **variables):
    command = [recipe_root() / "run.sh", "--conf", "own.conf", "--nj", "1", *options]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", **variables}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedding")
    (folder / "own.conf").write_text(CONF)
    (folder / "grid").write_text(GRID)
    (folder / "grid").chmod(0o755)
    write_network(folder / "my copy.onnx")
    run(folder, "--cmd", folder / "grid", **{OWN_COPY: "my copy.onnx"})
    return folder / "work"


@pytest.fixture
def trial(work, tmp_path, monkeypatch):
    """Two recordings and the recipe's score, on a machine that has no speaker model."""
    monkeypatch.delenv(OWN_COPY, raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("voxcue.downloads.cache_folder", lambda: tmp_path)
    sides = {side.id: side for side in read_data(work / "data/eval")}
    enrol, test, score = (work / "scores/eval-core/fused.scores").read_text().split()[:3]
    return sides[enrol], sides[test], float(score)


def test_another_export_gives_the_recipes_score(work, trial, tmp_path, monkeypatch):
    assert not list((work / "model").rglob("*.onnx"))
    monkeypatch.setenv(OWN_COPY, str(write_network(tmp_path / "x.onnx", "wespeaker")))
    comparison = Pack.load(work / "model").compare(*trial[:2])
    assert comparison.log_likelihood_ratio == pytest.approx(trial[2], abs=0.01)
    assert "embedding" in comparison.shares


def test_a_lone_long_recording_gets_the_same_vector_on_two_cores(work, speech, monkeypatch):
    monkeypatch.setenv(OWN_COPY, str(work.parent / "my copy.onnx"))
    pack, audio = Pack.load(work / "model"), (np.tile(speech, 20), 8000)
    alone = pack.embed(audio)
    assert np.isfinite(alone).all()
    np.testing.assert_array_equal(pack.embed(audio, jobs=2), alone)


def test_another_network_is_refused(work, trial, tmp_path, monkeypatch):
    monkeypatch.setenv(OWN_COPY, str(write_network(tmp_path / "x.onnx", seed=1)))
    with pytest.raises(VoxcueError, match=r"x\.onnx is another network"):
        Pack.load(work / "model").compare(*trial[:2])


def test_without_the_model_one_line_says_so_and_the_rest_scores(work, trial, caplog):
    pack = Pack.load(work / "model")
    assert set(pack.compare(*trial[:2]).shares) == {"gmm", "offset"}
    assert pack.systems == ["gmm", "fused"]
    (line,) = caplog.messages
    assert "No speaker model (HF_HUB_OFFLINE is set)" in line and OWN_COPY in line


def test_an_archive_takes_the_models_place(work, trial, tmp_path, caplog):
    write_table(tmp_path / "x.ark", {side.id: np.arange(16.0) for side in trial[:2]})
    assert "embedding" in Pack.load(work / "model", tmp_path / "x.ark").compare(*trial[:2]).shares
    assert not caplog.messages


def test_the_recipe_goes_on_without_the_model(work):
    conf = work.with_name("own.conf")
    conf.write_text(CONF + 'stream.embedding.model = "hf://nobody/nothing/x.onnx"')
    said = run(work.parent, "--stage", "0", "--stop-stage", "5")
    assert said.count("No speaker model") == 1
    assert "embedding" not in said
