"""What counts as a change of code, or of the files behind an input."""

import importlib
import os
import sys
from pathlib import Path

import pytest

from voxcue.audio.recording import Recording
from voxcue.engine import sources, stamps
from voxcue.engine.behind import archives_behind
from voxcue.engine.code import code_of, code_of_command

FILES = {
    "my_part.py": """
import my_tools
from my_tools import unused

SCALE = 2

class Part:
    '''Doubles.'''
    def extract(self, x):
        from my_late import late
        return my_tools.used(x) * SCALE + late()  # twice

class Other:
    size = 7
""",
    "my_tools.py": "def used(x): return inner(x)\ndef inner(x): return x + 1\ndef unused(): 8 + 8",
    "my_late.py": "def late(): return 5 * Path(__file__).with_name('words.txt').stat().st_size",
    "words.txt": "aardvark",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in FILES:
        sys.modules.pop(name.removesuffix(".py"), None)


def digest_of_part(old="", new=""):
    for name, text in FILES.items():
        Path(name).write_text(text.replace(old, new))
        os.utime(name, (1, 1))
    importlib.invalidate_caches()
    sources._definition.cache_clear()
    sources._Module.named.cache_clear()
    return code_of(importlib.import_module("my_part").Part())


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("* SCALE", "/ SCALE", True),
        ("SCALE = 2", "SCALE = 3", True),
        ("x + 1", "x - 1", True),
        ("return 5", "return 6", True),
        ("SCALE = 2", "SCALE = 2\nmy_tools.limit = 4", True),
        ("aardvark", "abacus", True),
        ("Doubles", "Scales", False),
        ("# twice", "\n\n# again", False),
        ("size = 7", "size = 9", False),
        ("8 + 8", "9 + 9", False),
    ],
)
def test_an_edit_to_a_users_part_counts_where_the_part_leads_to_it(old, new, counts):
    assert (digest_of_part() != digest_of_part(old, new)) == counts


def test_a_script_counts_with_those_that_it_sources_but_without_comments():
    def code(inner):
        Path("inner.sh").write_text(inner)
        return code_of_command(["./outer.sh", "out"])

    Path("outer.sh").write_text("#!/bin/bash\n. ./inner.sh\n")
    assert code("beam=8\n") == code("# Wide.\nbeam=8 # frames\n") != code("beam=9\n")
    assert code("voxcue step split-speech")[1] != code("voxcue step make-lang")[1]


@pytest.mark.parametrize(
    "recording",
    [
        Recording("x", "cat a.wav", is_command=True),
        Recording("x", "sox - -t wav - <a.wav|cat", is_command=True),
        Recording("x", "tool --in=a.wav", is_command=True),
        Recording("x", "cd sub && cat b.wav", is_command=True),
        Recording("x", "bash -c 'cat *.wav'", is_command=True),
    ],
)
def test_audio_replaced_behind_a_command_is_a_change(recording):
    Path("sub").mkdir()
    seen = set()
    for content in ("one", "another"):
        Path("a.wav").write_text(content)
        Path("sub/b.wav").write_text(content)
        seen.add(stamps.fingerprint(recording))
    assert len(seen) == 2


def test_an_ark_rewritten_behind_its_scp_is_a_change():
    ark = Path("v.ark").resolve()
    Path("v.scp").write_text("x v.ark:2\ny v.ark:9\n")
    recording = Recording("x", "/x.wav", labels={"feats": f"{ark}:2"})
    seen = set()
    for content in ("one", "another"):
        ark.write_text(content)
        seen |= {stamps.fingerprint(recording), stamps.fingerprint(archives_behind(Path("v.scp")))}
    assert len(seen) == 4
