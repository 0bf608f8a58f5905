import pytest

from voxcue.errors import VoxcueError
from voxcue.kaldi.lang import read_lexicon, read_symbols, write_lang
from voxcue.kaldi.programs import Kaldi


def test_homophones_and_prefixes_can_be_determinized(tmp_path):
    (tmp_path / "in").write_bytes(b"\xef\xbb\xbfTO t u\r\nTWO\tt u\r\n\r\nTOOL t u l\r\nTO t u")
    lexicon = read_lexicon(tmp_path / "in")
    assert lexicon == {"TO": [("t", "u")], "TWO": [("t", "u")], "TOOL": [("t", "u", "l")]}
    write_lang(tmp_path, lexicon, ["z"])
    assert " ".join(read_symbols(tmp_path / "phones.txt")) == "<eps> SIL l t u z #0 #1 #2"
    Kaldi(tmp_path).run("fstdeterminizestar", "L_disambig.fst", "out")
    with pytest.raises(VoxcueError, match="not functional"):
        Kaldi(tmp_path).run("fstdeterminizestar", "L.fst", "out")


def test_a_word_without_phones_is_named(tmp_path):
    (tmp_path / "in").write_text("A a\nB\n")
    with pytest.raises(VoxcueError, match="in:2: 'B' has no phones"):
        read_lexicon(tmp_path / "in")
