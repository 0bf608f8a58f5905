"""The built-in pack, on a machine that has no speaker model."""

import json
import logging

import numpy as np
import pytest

from voxcue import Pack, SpeakerStore
from voxcue.classification.examples import SPEECH
from voxcue.cli import main
from voxcue.kaldi.archives import write_table
from voxcue.pack.labeller import Labeller
from voxcue.pack.layout import BUILT_IN, BUILT_IN_LANGUAGE, read_pack
from voxcue.representations.speaker_model import OWN_COPY


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    monkeypatch.delenv(OWN_COPY, raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("voxcue.downloads.cache_folder", lambda: tmp_path)


def test_it_is_small():
    assert sum(path.stat().st_size for path in BUILT_IN.rglob("*")) < 6e6


def test_compare_needs_no_option_and_is_modest_without_the_model(small_pack, capsys, caplog):
    first, second, _ = map(str, small_pack[1])
    with caplog.at_level(logging.WARNING):
        assert main(["compare", first, second, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["shares"].keys() == {"gmm", "offset"}
    assert 0 < abs(found["log_likelihood_ratio"]) < 3
    assert caplog.text.count("No speaker model") == 1


def test_compare_says_that_synthetic_voices_are_unfamiliar(small_pack, capsys):
    assert main(["compare", *map(str, small_pack[1][:2])]) == 0
    assert "Both recordings are unfamiliar" in capsys.readouterr().out


def test_two_jobs_give_the_same_comparison(small_pack):
    pack, clips = Pack.load(), small_pack[1][:2]
    assert pack.compare(*clips, jobs=2).shares == pack.compare(*clips).shares


def test_it_tells_gender_without_the_model(speech):
    log_odds = Pack.load().classify("gender", (speech, 8000))
    assert log_odds["m"] > log_odds["f"]


def test_vectors_can_give_strong_evidence_either_way(small_pack, tmp_path):
    def ratio(*vectors):
        write_table(tmp_path / "x.ark", dict(zip("ab", vectors, strict=True)))
        pack = Pack.load(embeddings=tmp_path / "x.ark")
        return pack.compare(*small_pack[1][:2], system="embedding").log_likelihood_ratio

    one, other = np.random.default_rng(0).normal(0, 0.5, (2, 192)).astype(np.float32)
    assert ratio(one, one) > 8
    assert ratio(one, other) < -5


def test_speakers_enrolled_without_the_model_are_named_once_it_is_there(
    small_pack, tmp_path, caplog
):
    clips, store = small_pack[1], tmp_path / "store"
    assert main(["enrol", "--data", str(clips[0]), "--speakers", str(store)]) == 0
    (without,) = SpeakerStore(store).identify(clips[1])
    assert "enrol their audio again" not in caplog.text

    vectors = np.random.default_rng(0).normal(size=(3, 192))
    write_table(tmp_path / "x.ark", dict(zip("abc", vectors, strict=True)))
    better = SpeakerStore(store, Pack.load(embeddings=tmp_path / "x.ark"))
    assert list(better.identify(clips[1])[0].candidates) == list(without.candidates) == ["a"]
    assert caplog.text.count("1 speakers were enrolled without the speaker model") == 1
    better.enrol(clips[0])
    assert better.identify(clips[1])[0].log_likelihood_ratio < without.log_likelihood_ratio - 1
    assert caplog.text.count("enrol their audio again") == 1


def test_it_names_whispers_languages_even_those_that_it_was_not_calibrated_on():
    assert Pack.load().labels == ["channel", "gender", "language"]
    detector = Labeller.of(read_pack(BUILT_IN_LANGUAGE)).detector("language")
    sure = np.log(np.eye(99) * 0.99 + 1e-4)
    languages = {name: sure[detector.classes.index(name)] for name in ("es", "ta")}
    tables = {
        "language_encoder.languages": languages,
        SPEECH: dict.fromkeys(languages, np.ones(500)),
    }
    log_odds = detector.log_odds(tables, ["es", "ta", "silent"])
    assert [detector.classes[row.argmax()] for row in log_odds[:2]] == ["es", "ta"]
    assert not log_odds[2].any()
