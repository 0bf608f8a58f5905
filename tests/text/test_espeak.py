from pathlib import Path

import espeakng_loader
import numpy as np
import pytest

from voxcue.errors import VoxcueError
from voxcue.text.espeak import RATE, pronounce, synthesize


def test_each_word_gets_its_phones_without_stress():
    chest, comma, think = pronounce("CHEST , think", "en-us")
    assert chest == ["tʃ", "ɛ", "s", "t"] and comma == []
    assert (think[0], think[2:]) == ("θ", ["ŋ", "k"])
    assert pronounce("casa", "es") == [["k", "a", "s", "a"]]


def test_a_borrowed_word_leaves_no_mark_of_its_language():
    (phones,) = pronounce("parking", "fr")
    assert phones[0] == "p" and "(" not in "".join(phones)


def test_an_unknown_language_is_refused_and_the_folder_kept():
    before = Path.cwd()
    with pytest.raises(VoxcueError, match="does not speak 'qqq'"):
        pronounce("word", "qqq")
    assert Path.cwd() == before


def test_it_works_when_installed_under_a_long_path(tmp_path, monkeypatch):
    data = tmp_path / ("long " * 40) / ("é" * 100) / "espeak-ng-data"
    data.parent.mkdir(parents=True)
    data.symlink_to(espeakng_loader.get_data_path())
    monkeypatch.setattr(espeakng_loader, "get_data_path", lambda: str(data))
    assert pronounce("casa", "es") == [["k", "a", "s", "a"]]


def test_speech_does_not_depend_on_what_was_said_before():
    voice = "language en-us\nbreath 0 3 3 3\nflutter 10\n"
    (first,) = synthesize(["she sells fresh fish."], voice)
    synthesize(["etwas anderes."], "language de\n")
    (again,) = synthesize(["she sells fresh fish."], voice)
    assert first.dtype == np.float32 and 0.5 < len(first) / RATE < 3 and first.std() > 0.01
    assert np.array_equal(first, again)
