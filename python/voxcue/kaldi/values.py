"""The values in Kaldi's archives, from and to bytes: matrices, vectors and waves.

Archives come from anyone, so only numbers are read, and no stated size is trusted. The libraries
will not do: kaldiio unpickles what it reads, and Kaldi's own code runs commands that an scp names.
"""

import io
import math
import re
import struct
import wave
from mmap import mmap
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from voxcue.arrays import Array

INTEGER = np.dtype([("size", "u1"), ("value", "<i4")])
"""Kaldi writes each integer after a byte that gives its size."""
FLOATS = {b"FV ": ("<f4", 1), b"FM ": ("<f4", 2), b"DV ": ("<f8", 1), b"DM ": ("<f8", 2)}
"""Type and number of axes."""
START = re.compile(rb"\0B(?P<token>[FD][VM] |CM[23]? |\x04)|(?=RIFF)|\s*\[(?P<text>[^]]*)\]")


class Wave(NamedTuple):
    rate: int
    samples: Array
    """int16."""


class UnknownValue(ValueError):
    """Something other than numbers, such as a lattice or a pickle."""


def encode(value: Array | Wave, compress: bool = False) -> list[bytes]:
    """With `compress`, a matrix takes two bytes a number, and is read back as `rounded`."""
    if isinstance(value, tuple):
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as sound:
            sound.setparams((1, 2, value[0], 0, "NONE", ""))
            sound.writeframes(value[1].tobytes())
        return [buffer.getvalue()]
    if value.dtype.kind in "iu" and value.ndim == 1:
        return [b"\0B", _integers([len(value)]), _integers(value)]
    if compress and value.ndim == 2 and value.size:
        codes, step = _in_steps(value)
        header = struct.pack("<ffII", -32768 * step, 65535 * step, *value.shape)
        return [b"\0BCM2 ", header, (codes + 32768).astype("<u2").tobytes()]
    token = (b"D" if value.dtype == np.float64 else b"F") + {1: b"V ", 2: b"M "}[value.ndim]
    return [b"\0B", token, _integers(value.shape), np.asarray(value, FLOATS[token][0]).tobytes()]


def rounded(matrix: Array) -> Array:
    """To 16 bits of its largest number."""
    codes, step = _in_steps(matrix)
    return codes * step


def _in_steps(matrix: Array) -> tuple[Array, float]:
    """The step is a power of two, so that a rounded matrix is stored and read without loss."""
    step = 2.0 ** (math.frexp(np.abs(matrix).max(initial=1e-20))[1] - 15)
    return np.rint(matrix / step).clip(-32767, 32767), step


def _integers(values: Array | list[int] | tuple[int, ...]) -> bytes:
    entries = np.empty(len(values), INTEGER)
    entries["size"], entries["value"] = 4, values
    return entries.tobytes()


class Decoder:
    """Reads on from `position`. Damage raises ValueError."""

    def __init__(self, content: bytes | mmap, position: int = 0) -> None:
        self.content, self.position = content, position

    def value(self) -> Array | Wave:
        if not (start := START.match(self.content, self.position)):
            raise UnknownValue
        self.position, token = start.end(), start["token"]
        if start["text"] is not None:
            return _from_text(start["text"])
        if token is None:
            rate, size = self._fields("<24xI12xI")  # the header that Kaldi and `wave` both write
            return Wave(rate, self._array("<i2", size // 2).copy())
        if token in FLOATS:
            kind, axes = FLOATS[token]
            return self._array(kind, *self._fields("<" + "xI" * axes)).copy()
        if token == b"\x04":
            return self._array(INTEGER, *self._fields("<I"))["value"].copy()
        return self._compressed(token)

    def _compressed(self, token: bytes) -> Array:
        """Whole numbers on one scale, or in CM, bytes between each column's quartiles."""
        least, span = self._array("<f4", 2)
        rows, columns = self._fields("<II")
        if token != b"CM ":
            codes = self._array("<u2" if token == b"CM2 " else "u1", rows, columns)
            return least + span / np.iinfo(codes.dtype).max * codes
        quantiles = least + span / 65535 * self._array("<u2", columns, 4)
        codes = self._array("u1", columns, rows).T.astype(np.float32, order="C")
        low, middle, high = np.diff(quantiles).T
        return (
            quantiles[:, 0]
            + low / 64 * codes.clip(max=64)
            + middle / 128 * (codes - 64).clip(0, 128)
            + high / 63 * (codes - 192).clip(min=0)
        )

    def _fields(self, layout: str) -> tuple[int, ...]:
        return struct.unpack_from(layout, self.content, self._take(struct.calcsize(layout)))

    def _array(self, kind: DTypeLike, *shape: int) -> Array:
        offset = self._take(math.prod(shape) * np.dtype(kind).itemsize)
        return np.ndarray(shape, kind, self.content, offset)

    def _take(self, size: int) -> int:
        start, self.position = self.position, self.position + size
        if self.position > len(self.content):
            raise ValueError(f"it lacks {self.position - len(self.content)} bytes")
        return start


def _from_text(text: bytes) -> Array:
    """A matrix has a line for each row, and a vector stands on one."""
    if b"\n" not in text:
        return np.array(text.split(), np.float32)
    return np.array([row for line in text.split(b"\n") if (row := line.split())], np.float32)
