import json
from pathlib import Path

import pytest

from voxcue.audio.recording import Recording
from voxcue.cli import main
from voxcue.corpus.intake import write_data
from voxcue.engine.configuration import resolve
from voxcue.engine.stamps import mark_done
from voxcue.root import recipe_root

POOL = ["step", "pool-languages", "small", "exp/small"]


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.conf").touch()
    Path("settings.json").write_text(json.dumps(resolve(Path("own.conf"), recipe_root() / "conf")))


def write_set(name, **labels):
    write_data(Path("data", name), [Recording("a", "/a.wav", labels=labels)])


def test_absent_languages_are_named_and_leave_no_earlier_bank(caplog):
    Path("exp/small/final").mkdir(parents=True)
    mark_done(Path("exp/small/final"), "earlier")
    assert main(POOL) == 0
    assert "no recogniser, for: ar ca" in caplog.text
    assert not Path("exp/small/final").exists()


def test_a_language_to_be_identified_may_have_no_recogniser(capsys):
    write_set("recognizer_fi", text="kyllä")
    write_set("languages", language="fi")
    assert main(POOL) == 1
    assert "fi: a language to be identified" in capsys.readouterr().err


def test_a_language_without_transcripts_is_refused(capsys):
    write_set("recognizer_fi")
    assert main(POOL) == 1
    assert "data/recognizer_fi has no transcripts" in capsys.readouterr().err
