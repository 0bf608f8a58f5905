"""Kaldi tables: binary arks of matrices, vectors and waves, and text files of token strings.

kaldiio would do this, but its licence allows evaluation only, and it unpickles what it reads.
"""

import io
import struct
import wave
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError

INTEGER = np.dtype([("size", "u1"), ("value", "<i4")])
"""Kaldi writes each integer after a byte that gives its size."""
FLOATS = {b"FV ": ("<f4", 1), b"FM ": ("<f4", 2), b"DV ": ("<f8", 1), b"DM ": ("<f8", 2)}
"""Type and number of axes."""


class Wave(NamedTuple):
    rate: int
    samples: Array
    """int16."""


Table = Mapping[str, Any]
"""By recording id: float matrices or vectors, int32 vectors, waves, or strings of tokens."""


def is_text(table: Table) -> bool:
    return isinstance(next(iter(table.values()), None), str)


def write_table(path: Path, table: Table) -> dict[str, int]:
    """Write strings as lines of text, and anything else as an ark. Returns the values' offsets."""
    offsets = {}
    with path.open("wb") as file:
        for key, value in table.items():
            file.write(f"{key} ".encode())
            offsets[key] = file.tell()
            file.writelines([f"{value}\n".encode()] if isinstance(value, str) else _encoded(value))
    return offsets


def read_table(path: Path) -> dict[str, Any]:
    """Read what `write_table` or a Kaldi program wrote: text if it is named *.txt, else an ark."""
    if path.suffix == ".txt":
        return read_lines(path)
    table, key = {}, bytearray()
    with path.open("rb") as file:
        while byte := file.read(1):
            if byte == b" ":
                table[key.decode()], key = _decoded(file), bytearray()
            else:
                key += byte
    return table


def read_lines(path: Path) -> dict[str, str]:
    """Each line's first word, and the rest of it."""
    lines = path.read_text(encoding="utf-8").split("\n")
    return {key: rest.strip() for key, _, rest in (line.partition(" ") for line in lines if line)}


def read_value(place: str | Path) -> Any:
    """One value, from a file of its own or from `archive:offset` as an scp gives it."""
    path, _, offset = str(place).rpartition(":")
    with Path(path if offset.isdigit() else place).open("rb") as file:
        file.seek(int(offset) if offset.isdigit() else 0)
        return _decoded(file)


def _encoded(value: Any) -> list[bytes]:
    if isinstance(value, tuple):
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as sound:
            sound.setparams((1, 2, value[0], 0, "NONE", ""))
            sound.writeframes(value[1].tobytes())
        return [buffer.getvalue()]
    if value.dtype.kind in "iu" and value.ndim == 1:
        return [b"\0B", _integers([len(value)]), _integers(value)]
    token = (b"D" if value.dtype == np.float64 else b"F") + {1: b"V ", 2: b"M "}[value.ndim]
    return [b"\0B", token, _integers(value.shape), np.asarray(value, FLOATS[token][0]).tobytes()]


def _integers(values: Any) -> bytes:
    entries = np.empty(len(values), INTEGER)
    entries["size"], entries["value"] = 4, values
    return entries.tobytes()


def _decoded(file: BinaryIO) -> Any:
    head = file.read(5)
    file.seek(-len(head), io.SEEK_CUR)
    if head.startswith(b"RIFF"):
        # The 44 bytes of header that Kaldi and `wave` both write.
        rate, size = struct.unpack("<24xI12xI", file.read(44))
        return Wave(rate, _read(file, "<i2", size // 2))
    if head.startswith(b"\0B\4"):
        file.seek(2, io.SEEK_CUR)
        return _read(file, INTEGER, _read(file, INTEGER, 1)["value"][0])["value"].copy()
    if head.startswith(b"\0B") and head[2:] in FLOATS:
        kind, axes = FLOATS[file.read(5)[2:]]
        return _read(file, kind, *_read(file, INTEGER, axes)["value"])
    raise VoxcueError(f"{file.name} is no plain binary archive: pass it through copy-feats")


def _read(file: Any, kind: Any, *shape: int) -> Array:
    values = np.empty(shape, kind)
    if values.size and file.readinto(values.reshape(-1).view(np.uint8)) != values.nbytes:
        raise VoxcueError(f"{file.name} is cut off: remove it, and run the same command again")
    return values
