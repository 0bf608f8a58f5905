import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import write_table
from voxcue.kaldi.programs import Kaldi
from voxcue.kaldi.vectors import read_vectors

VECTORS = {"a": np.array([1, -2.5, 3e-3], "f"), "é<b>": np.array([4, 5, 6], "f")}


def assert_read(path):
    found = read_vectors(path)
    assert list(found) == list(VECTORS)
    np.testing.assert_allclose(list(found.values()), list(VECTORS.values()), rtol=1e-6)


@pytest.mark.parametrize("form", ["ark,scp", "ark,t,scp"])
def test_what_kaldi_writes_is_read_from_anywhere(tmp_path, form):
    kaldi = Kaldi(tmp_path)
    (tmp_path / "exp").mkdir()
    kaldi.run("copy-vector", kaldi.write("in", VECTORS), f"{form}:exp/x.ark,exp/x.scp")
    assert_read(tmp_path / "exp/x.ark")
    assert_read(tmp_path / "exp/x.scp")


@pytest.mark.parametrize("stored", [lambda v: v.astype("d"), lambda v: v[None]])
def test_doubles_and_single_rows_are_vectors(tmp_path, stored):
    write_table(tmp_path / "x.ark", {key: stored(vector) for key, vector in VECTORS.items()})
    assert_read(tmp_path / "x.ark")


def test_text_saved_on_windows(tmp_path):
    (tmp_path / "x.txt").write_bytes("\ufeffa\t[ 1 -2.5 3e-3 ]\r\n\r\né<b> [\r\n4 5 6]".encode())
    assert_read(tmp_path / "x.txt")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.ark", b"", "holds no vectors"),
        ("x.ark", b"a [ 1 2 ]\nb [ 1 2 3 ]\n", "b has 3 dimensions and a has 2"),
        ("x.ark", b"a [ 1 2 ]\na [ 1 3 ]\n", "a has two different vectors"),
        ("x.ark", b"a [ 1,5 2 ]\n", "'a' is damaged"),
        ("x.ark", b"a [\n 1 2\n 3 4 ]\n", "'a' is no Kaldi vector"),
        ("x.ark", b"a \0BFV \x04\xff\xff\xff\xff\0\0\0\0", "'a' is damaged or cut off"),
        ("x.ark", b"a [ 1 2 ]\nb", "breaks off"),
        ("x.scp", b"a missing.ark:2\n", "x.scp:1: a.*missing.ark"),
        ("x.scp", b"a copy-vector ark:x.ark - |\n", "x.scp:1: a needs FILE:OFFSET"),
    ],
)
def test_bad_archives_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(VoxcueError, match=message):
        read_vectors(tmp_path / name)


def test_pickled_entries_are_refused(tmp_path):
    (tmp_path / "x.ark").write_bytes(b"a PKL" + pickle.dumps(VECTORS["a"]))
    with pytest.raises(VoxcueError, match="no Kaldi vector"):
        read_vectors(tmp_path / "x.ark")


@settings(derandomize=True, deadline=None, database=None)
@given(place=st.integers(0, 50), cut=st.integers(0, 50), damage=st.binary(max_size=4))
def test_damage_gives_vectors_or_a_message(tmp_path_factory, place, cut, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.ark"
    write_table(path, VECTORS)
    content = path.read_bytes()
    path.write_bytes(content[:place] + damage + content[place + cut :])
    try:
        assert len({len(vector) for vector in read_vectors(path).values()}) == 1
    except VoxcueError as error:
        assert "damaged.ark" in str(error)
