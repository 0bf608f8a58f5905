"""Kaldi's files of `key rest` lines as Arrow columns, for when there are millions of lines."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute

from voxcue.arrays import Array
from voxcue.corpus.lines import open_text
from voxcue.errors import VoxcueError
from voxcue.threads import in_threads

Strings = Any
"""An Arrow array."""
CHARACTERS_AT_ONCE = 1 << 20
"""So few that the copies made of them stay in the processor's cache."""


def strings(words: Iterable[str]) -> Strings:
    return pa.array(words, pa.large_string())


def as_numpy(column: Strings) -> Array:
    return column.to_numpy(zero_copy_only=False)


def read_pairs(path: Path) -> tuple[Strings, Strings, Array]:
    """Of each line that is not blank: its first word, the rest, and its number."""
    with open_text(path) as file:
        texts = iter(lambda: file.read(CHARACTERS_AT_ONCE) + file.readline(), "")
        blocks = list(in_threads(_pairs, texts)) or [_pairs("")]
    keys, rest, filled = map(pa.concat_arrays, zip(*blocks, strict=True))
    return keys, rest, np.flatnonzero(as_numpy(filled)) + 1


def _pairs(text: str) -> tuple[Strings, Strings, Any]:
    lines = compute.split_pattern(strings([text.removesuffix("\n")]), "\n").flatten()
    lines = compute.ascii_trim_whitespace(lines)
    filled = compute.not_equal(lines, "")
    return *halves(compute.ascii_split_whitespace(lines.filter(filled), max_splits=1)), filled


def halves(parts: Any) -> tuple[Strings, Strings]:
    """From lists of one or two strings. The second is empty where there is one."""
    ends = as_numpy(parts.offsets)
    seconds = pa.array(ends[1:] - 1, mask=np.diff(ends) < 2)
    return parts.values.take(ends[:-1]), parts.values.take(seconds).fill_null("")


def first_of_each(keys: Strings) -> tuple[Array, Array]:
    """The rows in the order of their keys, and for each of those the first row with its key."""
    order = np.arange(len(keys))
    if compute.all(compute.less(keys[:-1], keys[1:])).as_py():
        return order, order
    ordered = keys.take(rows := as_numpy(compute.sort_indices(keys)).astype(np.int64))
    is_new = np.append(True, as_numpy(compute.not_equal(ordered[1:], ordered[:-1])))[: len(keys)]
    return rows, rows[np.maximum.accumulate(order * is_new)]


class Keyed(NamedTuple):
    keys: Strings
    """Sorted by byte, each once."""
    values: Strings

    @classmethod
    def read(cls, *paths: Path) -> Keyed:
        """Those of the files that are there, as one."""
        files = {path: read_pairs(path) for path in paths if path.exists()}
        for path, (keys, values, lines) in files.items():
            if (row := compute.index(values, "").as_py()) >= 0:
                raise VoxcueError(
                    f"{path}:{lines[row]}: {keys[row]} has nothing after it: add that"
                )
        keys, values = (
            pa.concat_arrays([strings([]), *(own[n] for own in files.values())]) for n in (0, 1)
        )
        rows, firsts = first_of_each(keys)
        again, first = rows[rows != firsts], firsts[rows != firsts]
        if len(
            clashes := again[as_numpy(compute.not_equal(values.take(again), values.take(first)))]
        ):
            places = [f"{path}:{line}" for path, own in files.items() for line in own[2]]
            raise VoxcueError(
                f"{places[clashes[0]]}: {keys[clashes[0]]} is listed twice: remove one of its lines"
            )
        return cls(keys, values).only(rows[rows == firsts])

    def only(self, rows: Array) -> Keyed:
        if np.array_equal(rows, np.arange(len(self.keys))):
            return self
        return Keyed(self.keys.take(rows), self.values.take(rows))

    def of(self, keys: Strings) -> Strings:
        """Their values; null where there is none."""
        if keys.equals(self.keys):
            return self.values
        own = self
        if 4 * len(keys) < len(self.keys):  # hashing the longer side would take most of the time
            own = self.only(compute.indices_nonzero(compute.is_in(self.keys, keys)))
        return own.values.take(compute.index_in(keys, own.keys))

    def lines(self) -> bytes:
        """Keys without a value are left out."""
        lines = joined(self.keys, " ", self.values, "\n").drop_null()
        ends = np.frombuffer(lines.buffers()[1], np.int64)[
            [lines.offset, lines.offset + len(lines)]
        ]
        return lines.buffers()[2][ends[0] : ends[1]].to_pybytes() if len(lines) else b""


def joined(*parts: Strings | str) -> Strings:
    """Row by row."""
    columns = [pa.scalar(x, pa.large_string()) if isinstance(x, str) else x for x in (*parts, "")]
    return compute.binary_join_element_wise(*columns)


def numbered(column: Strings) -> tuple[Array, Array]:
    """The different strings, and each row's index into them."""
    encoded = column.dictionary_encode()
    return as_numpy(encoded.dictionary), as_numpy(encoded.indices)
