"""The first three words of each line of a long list, read at the speed of a CSV parser."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from voxcue.arrays import Array
from voxcue.corpus.lines import not_utf8, numbered_fields
from voxcue.errors import VoxcueError

Column = Any  # Arrow's chunked array of strings

BLOCK_BYTES = 1 << 24
BYTES_PER_THREAD = 1 << 22
MOST_GIGABYTES = 4
ID = pa.dictionary(pa.int32(), pa.string())
TYPES = {"f0": ID, "f1": ID, "f2": pa.string()}


def read_columns(path: Path) -> list[Column]:
    """A row per line that is not blank. Words that a line lacks are null."""
    if path.stat().st_size > MOST_GIGABYTES << 30:
        raise VoxcueError(f"{path} is larger than {MOST_GIGABYTES} GB: split it into several lists")
    tables = [_parse(path, block) for block in _blocks(path) if not block.isspace()]
    if not tables:
        raise VoxcueError(f"{path} is empty: give a line per trial")
    return list(pa.concat_tables(tables).columns)


def distinct(column: Column) -> tuple[Array, Array]:
    """The column's words, sorted, and each row's index among them."""
    encoded = column.dictionary_encode().combine_chunks()
    words = np.array(encoded.dictionary.to_pylist(), dtype=object)
    order = np.argsort(words)
    rows: Array = np.from_dlpack(encoded.indices)
    return words[order], np.argsort(order).astype(np.int32)[rows]


def refuse_gaps(path: Path, column: Column, complaint: str) -> None:
    if column.null_count:
        raise VoxcueError(f"{line_of(path, column.to_pylist().index(None))} {complaint}")


def line_of(path: Path, row: int) -> str:
    """`file:line: 'text'`, for a message."""
    for number, fields in islice(numbered_fields(path), row, None):
        return f"{path}:{number}: '{' '.join(fields)[:200]}'"
    return f"{path}:{row + 1}"  # a pipe cannot be read again


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline():
            yield block.removeprefix(codecs.BOM_UTF8).replace(b"\t", b" ") or b" "


def _parse(path: Path, block: bytes) -> Any:
    with suppress(pa.ArrowInvalid):
        table = _parse_even(block)
        gaps = [column.null_count for column in table.columns]
        if gaps == [0, 0, 0] or (gaps == [0, 0, len(table)] and block.count(b" ") == len(table)):
            return table
    try:
        rows = filter(None, map(str.split, block.decode().replace("\r", "\n").split("\n")))
        return _parse_even("".join(" ".join([*row, "", ""][:3]) + "\n" for row in rows).encode())
    except (pa.ArrowInvalid, UnicodeDecodeError):
        raise not_utf8(path) from None


def _parse_even(block: bytes) -> Any:
    """Lines that all have as many words, with one space between them."""
    return csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(autogenerate_column_names=True, block_size=BYTES_PER_THREAD),
        csv.ParseOptions(delimiter=" ", quote_char=False),
        csv.ConvertOptions(
            column_types=TYPES,
            include_columns=list(TYPES),
            include_missing_columns=True,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
