"""Vectors that other toolkits wrote, as a Kaldi ark or scp, binary or text.

Such files come from anyone, so no entry is run as a command and only numbers are read.
"""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.data_dirs import locate
from voxcue.corpus.lines import numbered_fields
from voxcue.errors import VoxcueError

_KEY = re.compile(rb"\s*(\S+)[ \t]")
_TEXT = re.compile(rb"\s*\[\s*([^]\n]+?)\s*\]")
_BINARY = re.compile(rb"\0B([FD])(?:V |M \x04\x01\0\0\0)\x04(.{4})", re.DOTALL)
"""A vector, or a matrix of one row, and its length."""


def read_vectors(path: Path) -> dict[str, Array]:
    """Float32 vectors of one size, by id."""
    vectors: dict[str, Array] = {}
    for key, vector in _index(path) if path.suffix.lower() == ".scp" else _archive(path):
        first, example = next(iter(vectors.items()), (key, vector))
        if len(vector) != len(example):
            raise VoxcueError(
                f"{path}: {key} has {len(vector)} dimensions and {first} has {len(example)}: "
                "give vectors from one model"
            )
        if not np.array_equal(vectors.setdefault(key, vector), vector, equal_nan=True):
            raise VoxcueError(f"{path}: {key} has two different vectors: remove one")
    if not vectors:
        raise VoxcueError(
            f"{path} holds no vectors: give a Kaldi ark or scp with one per recording"
        )
    return vectors


def _archive(path: Path) -> Iterator[tuple[str, Array]]:
    content, position = path.read_bytes().removeprefix(codecs.BOM_UTF8), 0
    while found := _KEY.match(content, position):
        key = found[1].decode(errors="replace")
        vector, position = _vector(content, found.end(), f"{path}: {key[:80]!r}")
        yield key, vector
    if content[position:].strip():
        raise VoxcueError(f"{path} breaks off after byte {position}: write it again")


def _index(path: Path) -> Iterator[tuple[str, Array]]:
    read = cache(lambda name: locate(name, path.resolve().parent).read_bytes())
    for number, (key, *rest) in numbered_fields(path, 1):
        place = f"{path}:{number}: {key}"
        found = re.fullmatch(r"([^|\0]+?)(?::([0-9]{1,18}))?", "".join(rest))
        if not found:
            raise VoxcueError(f"{place} needs FILE:OFFSET; for a command, run copy-vector first")
        try:
            content = read(found[1])
        except OSError as error:
            raise VoxcueError(f"{place}: {error}: correct its path") from None
        yield key, _vector(content, int(found[2] or 0), place)[0]


def _vector(content: bytes, position: int, place: str) -> tuple[Array, int]:
    """The vector that starts here, and where it ends."""
    try:
        if found := _TEXT.match(content, position):
            return np.array(found[1].split(), np.float32), found.end()
        if found := _BINARY.match(content, position):
            kind = np.dtype("<f4" if found[1] == b"F" else "<f8")
            vector = np.frombuffer(content, kind, int.from_bytes(found[2], "little"), found.end())
            return vector.astype(np.float32), found.end() + vector.nbytes
    except ValueError as error:
        raise VoxcueError(f"{place} is damaged or cut off ({error}): write it again") from None
    raise VoxcueError(f"{place} is no Kaldi vector: give one per recording, in an ark or a .scp")
