"""Kaldi tables: arks of matrices, vectors and waves, and text files of token strings."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

from voxcue.arrays import Array
from voxcue.errors import VoxcueError
from voxcue.kaldi.values import Decoder, UnknownValue, encode
from voxcue.kaldi.values import Wave as Wave

KEY = re.compile(rb"\s*+(\S++)[ \t]")

Value = Any
"""A float matrix or vector, an int32 vector, a wave, or a string of tokens: a conf says which."""
Table = Mapping[str, Value]
"""By recording id."""


def is_text(table: Table) -> bool:
    return isinstance(next(iter(table.values()), None), str)


def write_table(path: Path, table: Table, compress: bool = False) -> dict[str, int]:
    """Write strings as lines of text, and anything else as an ark. Returns the values' offsets."""
    return write_entries(path, table.items(), compress)


def write_entries(
    path: Path, entries: Iterable[tuple[str, Array | Wave | str]], compress: bool = False
) -> dict[str, int]:
    offsets = {}
    with path.open("wb") as file:
        for key, value in entries:
            file.write(f"{key} ".encode())
            offsets[key] = file.tell()
            if isinstance(value, str):
                file.write(f"{value}\n".encode())
            else:
                file.writelines(encode(value, compress))
    return offsets


def read_table(path: Path) -> dict[str, Value]:
    """Read what `write_table` or a Kaldi program wrote: text if it is named *.txt, else an ark."""
    if path.suffix == ".txt":
        return read_lines(path)
    return dict(read_archive(path))


def read_lines(path: Path) -> dict[str, str]:
    """Each line's first word, and the rest of it."""
    lines = path.read_text(encoding="utf-8").split("\n")
    return {key: rest.strip() for key, _, rest in (line.partition(" ") for line in lines if line)}


def read_value(place: str | Path) -> Value:
    """One value, from a file of its own or from `archive:offset` as an scp gives it."""
    path, _, offset = str(place).rpartition(":")
    content = mapped(Path(path if offset.isdigit() else place))
    return decode(Decoder(content, int(offset) if offset.isdigit() else 0), str(place))


def read_archive(path: Path) -> Iterator[tuple[str, Array | Wave]]:
    """Binary or text, compressed or not."""
    return ((key, value) for key, _, value in placed_entries(path))


def placed_entries(path: Path) -> Iterator[tuple[str, int, Array | Wave]]:
    """With each value's offset."""
    content = mapped(path) if path.is_file() else path.read_bytes()  # a pipe cannot be mapped
    decoder = Decoder(content, 3 if content[:3] == codecs.BOM_UTF8 else 0)
    while found := KEY.match(content, decoder.position):
        key, decoder.position = found[1].decode(errors="replace"), found.end()
        yield key, decoder.position, decode(decoder, f"{path}: {key[:80]!r}")
    if content[decoder.position :].strip():
        raise VoxcueError(f"{path} breaks off after byte {decoder.position}: write it again")


def mapped(path: Path) -> bytes | mmap:
    """A file's content, of which only what is used gets read. A device or a pipe has none."""
    if not path.stat().st_size:
        return b""
    with path.open("rb") as file:
        return mmap(file.fileno(), 0, access=ACCESS_READ)


def decode(decoder: Decoder, place: str) -> Array | Wave:
    try:
        return decoder.value()
    except UnknownValue:
        raise VoxcueError(f"{place} is no Kaldi vector or matrix: give an ark or a .scp") from None
    except ValueError as error:
        raise VoxcueError(f"{place} is damaged or cut off ({error}): write it again") from None
