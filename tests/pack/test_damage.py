"""Packs as they arrive after copying: with litter, or with part of a file lost."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xxhash

from voxcue import Pack, VoxcueError
from voxcue.pack import layout


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path / "model"


def in_todays_format(model):
    contents = layout.read_pack(model)
    for name, document in contents.documents.items():
        (model / name).write_text(json.dumps(document))
    layout.write_manifest(model, contents.settings)


def stamped(model):
    """As release 0.1.0 left a pack in its work folder."""

    def digest(path):
        if path.is_file():
            return xxhash.xxh3_64_hexdigest(path.read_bytes())
        contents = [(child.name, digest(child)) for child in sorted(path.iterdir())]
        return xxhash.xxh3_64_hexdigest(json.dumps(contents).encode())

    sizes = {str(p.relative_to(model)): p.stat().st_size for p in model.rglob("*") if p.is_file()}
    (model / ".stamp").write_text(json.dumps({"digest": digest(model), "sizes": sizes}))


@pytest.fixture(params=[id, stamped, in_todays_format], ids=["1", "1 with its stamp", "2"])
def model(request, stored):
    request.param(stored)
    return stored


def ratio(model):
    return Pack.load(model).compare(model.parent / "a.flac", model.parent / "b.flac")


def test_a_file_managers_litter_changes_nothing(model):
    expected = ratio(model)
    for path in [*model.rglob("*")]:
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7" + bytes(100))
        for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
            path.with_name(name).write_bytes(b"\0\0\0\1Bud1")
    (model / "__MACOSX/streams").mkdir(parents=True)
    assert Pack.load(model).labels == ["channel", "gender"]
    assert ratio(model) == expected


@pytest.mark.parametrize("kept", [0, 60])
def test_any_file_that_is_zeroed_is_refused_by_name(model, kept):
    for path in model.rglob("[!.]*.*"):
        whole = path.read_bytes()
        path.write_bytes(whole[:kept].ljust(len(whole), b"\0"))
        with pytest.raises(VoxcueError, match=f"damaged, in {path.relative_to(model)}: copy it"):
            Pack.load(model)
        path.write_bytes(whole)


@pytest.mark.parametrize("half", [0, 1])
def test_any_array_of_numbers_that_is_half_zeroed_is_refused(model, half):
    for path in model.rglob("*.npy"):
        whole, array = path.read_bytes(), np.load(path)
        if array.dtype.kind == "f" and array.size > 3:
            np.array_split(array.ravel("K"), 2)[half][:] = 0
            np.save(path, array)
            with pytest.raises(VoxcueError, match=f"damaged, in {path.relative_to(model)}"):
                Pack.load(model)
            path.write_bytes(whole)


@pytest.mark.parametrize("is_kept", [True, False])
def test_an_empty_folder_may_be_lost_on_the_way(stored, is_kept):
    manifest = json.loads((stored / "pack.json").read_text())
    table = {"extractor": "representations.word_ngrams.WordNgrams", "words": "vad"}
    manifest["settings"]["stream"]["ngrams"] = table
    (stored / "pack.json").write_text(json.dumps(manifest))
    (stored / "streams/ngrams/model").mkdir(parents=True)
    stamped(stored)
    if not is_kept:
        shutil.rmtree(stored / "streams/ngrams")
    assert "gmm" in Pack.load(stored).systems


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-8] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("written", [stamped, in_todays_format])
def test_a_checksum_tells_one_bit(stored, written):
    written(stored)
    flip_a_bit(stored / "systems/gmm/any/cohort/models.npy")
    with pytest.raises(VoxcueError, match="is damaged"):
        Pack.load(stored)


@pytest.mark.parametrize(
    "name", ["systems/gmm/any/cohort/models.npy", "streams/mfcc_statistics/model/means.npy"]
)
def test_a_large_file_is_checked_only_when_it_is_used(stored, monkeypatch, name):
    in_todays_format(stored)
    monkeypatch.setattr(layout, "CHECKED_AT_ONCE", 0)
    flip_a_bit(stored / name)
    assert Pack.load(stored).classify("gender", stored.parent / "a.flac")["f"] > 0
    with pytest.raises(VoxcueError, match=f"damaged, in {name}"):
        ratio(stored)


def test_an_array_from_another_pack_is_refused(model):
    np.save(model / "systems/gmm/any/model/gains.npy", np.ones(3))
    with pytest.raises(VoxcueError, match=r"remove systems/gmm/any/model/gains\.npy"):
        Pack.load(model)
