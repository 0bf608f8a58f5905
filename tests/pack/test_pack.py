"""A model pack through its commands and the Python API."""

import csv
import json
import os
import shutil

import numpy as np
import pytest
import soundfile

from voxcue import Pack
from voxcue.cli import main
from voxcue.corpus.intake import read_data
from voxcue.errors import VoxcueError
from voxcue.files import write_tsv


def command(*words):
    return main([str(word) for word in words])


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), dialect="excel-tab"))


def recipe_scores(work, stem, system):
    lines = np.loadtxt(work / f"scores/{stem}/{system}.scores", str)
    return {(enrol, test): float(score) for enrol, test, score in lines}


@pytest.fixture(scope="module")
def model(tiny_work, tmp_path_factory):
    """Away from the work folder, as users have it."""
    return shutil.copytree(tiny_work / "model", tmp_path_factory.mktemp("pack") / "a, b|c")


@pytest.fixture(scope="module")
def audio(tiny_work):
    return {r.id: r.source for r in read_data(tiny_work / "data/eval") if r.end is None}


@pytest.fixture
def own_copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "model")


def test_it_gives_the_recipes_scores_from_the_audio_alone(tiny_work, model, audio, tmp_path):
    """The ids tell nothing, there are no labels, and the trials come in another order."""
    names = {key: f"x{number}" for number, key in enumerate(reversed(audio))}
    write_tsv(tmp_path / "data.tsv", ["id", "path"], [(names[k], p) for k, p in audio.items()])
    enrolments = (tiny_work / "data/trials/eval-multi.enroll").read_text().splitlines()
    lines = (" ".join(names.get(word, word) for word in line.split()) for line in enrolments)
    (tmp_path / "enroll").write_text("\n".join(lines))
    trials = list(recipe_scores(tiny_work, "eval-multi", "fused"))[::-1]
    (tmp_path / "trials").write_text("".join(f"{e} {names[t]}\n" for e, t in trials))

    files = [word for n in ("trials", "enroll", "out") for word in (f"--{n}", tmp_path / n)]
    assert command("score", "--model", model, "--data", tmp_path / "data.tsv", *files) == 0
    for path in (tiny_work / "scores/eval-multi").iterdir():
        expected = recipe_scores(tiny_work, "eval-multi", path.stem)
        scores = np.loadtxt(tmp_path / "out" / path.name, usecols=2)
        np.testing.assert_allclose(
            scores, [expected[t] for t in trials], atol=0.01, err_msg=path.name
        )


def test_unusable_audio_is_no_evidence_and_is_listed(model, audio, tmp_path):
    first, second = list(audio.values())[:2]
    speech, rate = soundfile.read(first)
    bad = {"zeros": np.zeros(rate), "blip": speech[:100], "brief": speech[rate : rate * 13 // 10]}
    for name, samples in bad.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, rate)
    (tmp_path / "empty.wav").touch()
    paths = {"a": first, "b": second, **{path.stem: path for path in tmp_path.glob("*.wav")}}
    write_tsv(tmp_path / "data.tsv", ["id", "path"], paths.items())
    (tmp_path / "trials").write_text("a b\na zeros\nblip a\nbrief empty\n")

    files = ("--data", tmp_path / "data.tsv", "--trials", tmp_path / "trials", "--out", tmp_path)
    assert command("score", "--model", model, *files, "--nj", 1) == 0
    assert np.loadtxt(tmp_path / "fused.scores", usecols=2)[0] != 0
    for path in tmp_path.glob("*.scores"):
        assert np.loadtxt(path, usecols=2)[1:].tolist() == [0, 0, 0]
    assert {*bad, "empty"} <= {row["id"] for row in rows(tmp_path / "skipped.tsv")}
    assert len(rows(tmp_path / "unscored.tsv")) == 3

    out = ("--label", "gender", "--out", tmp_path / "labels.tsv")
    assert command("classify", "--model", model, *files[:2], *out) == 0
    told = {row["id"]: row for row in rows(tmp_path / "labels.tsv")}
    assert told["zeros"] == {"id": "zeros", "label": "", "f": "0", "m": "0"}
    assert float(told["a"][told["a"]["label"]]) > 0


def test_compare_gives_the_recipes_ratio_in_shares(tiny_work, model, audio, capsys):
    (enrol, test), expected = next(iter(recipe_scores(tiny_work, "eval-core", "fused").items()))
    assert command("compare", "--model", model, audio[enrol], audio[test], "--json") == 0
    shown = json.loads(capsys.readouterr().out)
    assert shown["log_likelihood_ratio"] == pytest.approx(expected, abs=0.01)
    assert sum(shown["shares"].values()) == pytest.approx(shown["log_likelihood_ratio"])
    assert {"channel", "gender", "english"} <= shown["test"]["traits"].keys()


def test_arrays_score_as_their_files_do(model, audio):
    pack, (first, second, third) = Pack.load(model), list(audio.values())[:3]
    from_files = pack.score(pack.enrol(first, second, system="cepstral"), third)
    speaker = pack.enrol(soundfile.read(first), soundfile.read(second), system="cepstral")
    from_arrays = pack.score(speaker, soundfile.read(third))
    assert from_arrays.log_likelihood_ratio == pytest.approx(
        from_files.log_likelihood_ratio, abs=0.01
    )
    assert set(from_files.shares) == {"gmm", "poly_mfcc", "poly_plp", "sv_mfcc", "sv_plp", "offset"}


def test_every_label_that_beats_chance_can_be_told(tiny_work, model, audio):
    pack, left_out = Pack.load(model), (tiny_work / "exp/left_out.tsv").read_text()
    assert {"channel", "english", "gender", "language"} <= {*pack.labels}
    for label in ("nativeness", "proficiency"):  # so few speakers may not show more than chance
        assert (label in pack.labels) != (f"the {label} detector" in left_out)
    told = pack.classify("language", next(iter(audio.values())))
    assert list(told) == ["es", "ja", "ru", "tr", "other"]
    with pytest.raises(VoxcueError, match="cannot tell 'age', only: channel"):
        pack.classify("age", "any.wav")


def test_it_holds_no_pickle_and_no_path_of_its_maker(tiny_work, model):
    for path in model.rglob("*.npy"):
        np.load(path, allow_pickle=False)
    for path in model.rglob("*.json"):
        assert tiny_work.parent.name + os.sep not in path.read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 2', '"format": 3', "format 3, and this release reads formats up to 2"),
        ('"format": 2', '"format" 2', "is damaged"),
        ('"gmm": {', '"../gmm": {', "no plain name"),
        ('"extractor": "audio"', '"extractor": "engine.jobs.Jobs"', "no subclass of Extractor"),
        ('"extractor": "audio"', '"extractor": "__main__.main"', "choose from"),
        ('"num-ceps": 20', '"vtln-map": "ark:touch x|"', "give a number"),
    ],
)
def test_a_foreign_or_altered_pack_is_refused(own_copy, audio, old, new, message):
    manifest = own_copy / "pack.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(VoxcueError, match=message):
        Pack.load(own_copy).compare(*list(audio.values())[:2], system="gmm")


def test_a_pack_that_was_copied_in_part_is_refused(own_copy):
    (own_copy / "systems/gmm/any/cohort/models.npy").unlink()
    with pytest.raises(VoxcueError, match=r"lacks all or part of systems/gmm/any/cohort/models"):
        Pack.load(own_copy)


def test_asking_for_a_gpu_where_there_is_none_gets_a_message(model, capsys):
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this machine has a GPU")
    assert command("compare", "--model", model, "--device", "cuda", "a.wav", "b.wav") == 1
    assert "PyTorch finds none" in capsys.readouterr().err
