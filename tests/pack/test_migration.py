import json
import shutil
import sys
from pathlib import Path

import pytest
from networks import write_network

import voxcue.backends
import voxcue.representations
from voxcue import Pack, VoxcueError, as_recording
from voxcue.engine.pipeline import InMemory, Pipeline


@pytest.fixture
def model(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path / "model"


def edit(model, change):
    manifest = json.loads((model / "pack.json").read_text())
    change(manifest["settings"])
    (model / "pack.json").write_text(json.dumps(manifest))


def test_names_become_short_and_the_folder_stays_as_it_is(model):
    before = {path: path.read_bytes() for path in model.rglob("*.json")}
    settings = Pack.load(model).settings
    assert settings.stream["mfcc"]["extractor"] == "cepstra"
    assert settings.system["gmm"].verify["backend"] == "gmm_ratio"
    assert (settings.system["gmm"].norm, settings.system["gmm"].cohort) == ("tz", 600)
    assert {path: path.read_bytes() for path in model.rglob("*.json")} == before


def test_parts_that_a_user_added_to_the_package_are_found(model, tmp_path, monkeypatch):
    def rename(settings):
        settings["stream"]["mfcc_statistics"]["extractor"] = "representations.mine.GmmStatistics"
        settings["system"]["gmm"]["verify"]["backend"] = "mine.GmmRatio"

    audio = tmp_path / "a.flac", tmp_path / "b.flac"
    expected = Pack.load(model).compare(*audio)
    edit(model, rename)
    with pytest.raises(VoxcueError, match=r"pack\.json: stream\.mfcc_statistics\.extractor: "):
        Pack.load(model)

    (tmp_path / "mine.py").write_text(
        "from voxcue.representations.statistics import GmmStatistics\n"
        "from voxcue.verification.backends.gmm_ratio import GmmRatio\n"
    )
    for package in (voxcue.representations, voxcue.backends):
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    assert Pack.load(model).compare(*audio) == expected


def test_a_pack_imports_nothing_that_it_brings(model, monkeypatch):
    (model / "brought.py").write_text("class Part: ...")
    monkeypatch.chdir(model)
    monkeypatch.syspath_prepend(model)
    for name, message in [("brought.py:Part", "--parts DIR"), ("brought.Part", "neither")]:
        edit(model, lambda settings, name=name: settings["stream"]["vad"].update(extractor=name))
        with pytest.raises(VoxcueError, match=message):
            Pack.load(model)
    assert "brought" not in sys.modules


def test_a_speaker_network_that_it_holds_is_still_run(model, tmp_path):
    name = "streams/embedding/model/model.onnx"
    (model / name).parent.mkdir(parents=True)
    manifest = json.loads((model / "pack.json").read_text())
    manifest["files"][name] = write_network(model / name).stat().st_size
    old = "representations.embeddings.OnnxEmbedding"
    manifest["settings"]["stream"]["embedding"] = {"extractor": old, "model": "a", "vad": "vad"}
    (model / "pack.json").write_text(json.dumps(manifest))
    pipeline = Pipeline(Pack.load(model).settings, model / "streams")
    assert InMemory(pipeline, [as_recording(tmp_path / "a.flac")])["embedding"]["a"].shape == (16,)
