"""The columns of a key or score file, read at the speed of a CSV parser."""

import codecs
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from voxcue.arrays import Array
from voxcue.corpus.headings import Heading, cells, is_number, role
from voxcue.corpus.lines import not_utf8
from voxcue.errors import VoxcueError

Column = Any  # Arrow's chunked array of strings

BLOCK_BYTES = 1 << 24
BYTES_PER_THREAD = 1 << 22
MOST_GIGABYTES = 4
MOST_COLUMNS = 100
SAMPLE_LINES = 100
EVEN_DELIMITER = "\x1f"
WORD, SMALL_WORD = pa.dictionary(pa.int32(), pa.string()), pa.dictionary(pa.int8(), pa.string())


class Words(NamedTuple):
    """A column as its distinct words, sorted, and each row's index among them."""

    words: Array
    rows: Array

    @classmethod
    def of(cls, column: Column) -> Words:
        if column.null_count:
            column = column.cast(pa.string()).fill_null("")
        elif column.type == SMALL_WORD:
            column = column.cast(WORD)
        encoded = column.dictionary_encode().combine_chunks()
        order = compute.sort_indices(encoded.dictionary)
        words = np.array(encoded.dictionary.take(order).to_pylist(), object)
        rows: Array = np.from_dlpack(encoded.indices)
        return cls(words, np.from_dlpack(order).argsort().astype(np.int32)[rows])

    def among(self, wanted: Collection[str]) -> Array:
        """Which rows hold one of these lower-case words."""
        return np.array([word.lower() in wanted for word in self.words])[self.rows]

    def only(self, rows: Array) -> Words:
        used, own = np.unique(self.rows[rows], return_inverse=True)
        return Words(self.words[used], own.astype(np.int32))


@dataclass(frozen=True)
class Listing:
    path: Path
    heading: Heading
    columns: Sequence[Column]
    """Three or more, with a row per line that is not blank. Words that a line lacks are null."""

    def name(self, column: int) -> str:
        """From the header, or else the column's number."""
        return "".join(self.heading.names[column : column + 1]) or str(column + 1)

    def named(self, wanted: str) -> list[int]:
        return [place for place, name in enumerate(self.heading.names) if role(name) == wanted]

    @property
    def filled(self) -> list[int]:
        """The columns that hold anything, but for the row numbers that pandas and R write."""
        places = [n for n, column in enumerate(self.columns) if column.null_count < len(column)]
        return places[1:] if self.heading.names and not self.heading.names[0] else places

    def has_fractions(self, column: int) -> bool:
        """Or signed numbers, as scores have and ids seldom do."""
        return self.columns[column].type == pa.string()

    def sample(self, column: int) -> list[str]:
        return [word.lower() for word in self.columns[column][:SAMPLE_LINES].to_pylist() if word]

    def holds_only(self, column: int, words: Collection[str]) -> bool:
        if not all(word in words for word in self.sample(column)):
            return False
        return all(word.lower() in words for word in Words.of(self.columns[column]).words if word)

    def refuse_gaps(self, column: int, complaint: str) -> None:
        if self.columns[column].null_count:
            row = self.columns[column].is_null().index(True).as_py()
            raise VoxcueError(f"{self.line(row)} {complaint}")

    def line(self, row: int) -> str:
        """`file:line: 'text'`, for a message."""
        row += self.heading.lines
        if self.path.is_file():  # a pipe cannot be read again
            with self.path.open(encoding="utf-8-sig", errors="replace") as file:
                filled = (each for each in enumerate(file, 1) if re.search(r"[^\s,;]", each[1]))
                for number, line in islice(filled, row, None):
                    return f"{self.path}:{number}: '{' '.join(line.split())[:200]}'"
        return f"{self.path}:{row + 1}"

    def ambiguous(self, columns: Sequence[int], what: str, header: str) -> VoxcueError:
        return VoxcueError(
            f"{self.line(0)} can be read in two ways: column "
            f"{' or '.join(map(self.name, columns))} could be the {what}. "
            f"Name just one `{what}` in a header, as in `{header}`"
        )


def read_listing(path: Path, has_scores: bool = False) -> Listing:
    if path.stat().st_size > MOST_GIGABYTES << 30:
        raise VoxcueError(f"{path} is larger than {MOST_GIGABYTES} GB: split it into several lists")
    blocks = _blocks(path)
    first = next((block for block in blocks if any(_lines(block))), b"")
    found = list(islice(_lines(first), SAMPLE_LINES))
    if not found:
        raise VoxcueError(f"{path} is empty: give a line per trial")
    try:
        lines = [line[0].decode()[:10_000] for line in found]
        if "\0" in lines[0]:
            raise not_utf8(path)
        heading = Heading.of(lines, has_scores)
        if heading.lines == len(lines):
            raise VoxcueError(f"{path} has only a header: give a line per trial")
        types = _types(heading, [cells(line, heading.delimiter) for line in lines[heading.lines :]])
        first = first[found[heading.lines].start() :]
        del found
        tables = [_parse(block, heading.delimiter, types) for block in chain([first], blocks)]
    except pa.ArrowInvalid, UnicodeDecodeError:
        raise not_utf8(path) from None
    table = pa.concat_tables(filter(None, tables), promote_options="permissive")
    return Listing(path, heading, table.columns)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline():
            yield block.removeprefix(codecs.BOM_UTF8)


def _lines(block: bytes) -> Iterator[re.Match[bytes]]:
    return (line for line in re.finditer(rb"[^\r\n]+", block) if line[0].strip(b" \t,;"))


def _types(heading: Heading, rows: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Ids and labels come again and again, so each is stored once. Scores do not."""
    width = min(max(3, len(heading.names), *map(len, rows)), MOST_COLUMNS)
    fractions = {
        place
        for row in rows
        for place, word in enumerate(row)
        if is_number(word) and not word.isdigit()
    }
    return {f"f{place}": pa.string() if place in fractions else WORD for place in range(width)}


def _parse(block: bytes, delimiter: str, types: dict[str, Any]) -> Any:
    if delimiter == " ":
        block = block.replace(b"\t", b" ")
    with suppress(pa.ArrowInvalid):
        if delimiter == " " or b" " not in block:
            table = _parse_even(block, delimiter, types)
            gaps = [column.null_count for column in table.columns]
            are_pairs = gaps == [0, 0, len(table)] and block.count(delimiter.encode()) == len(table)
            if are_pairs or not any(gaps):
                return table
    lines = (line for line in re.split("[\r\n]", block.decode()) if line.strip(" \t,;"))
    rows = ([*cells(line, delimiter), *[""] * len(types)][: len(types)] for line in lines)
    text = "".join(EVEN_DELIMITER.join(row) + "\n" for row in rows if any(row))
    return text and _parse_even(text.encode(), EVEN_DELIMITER, types)


def _parse_even(block: bytes, delimiter: str, types: dict[str, Any]) -> Any:
    """Lines that all have as many cells, with one delimiter between them."""
    # Arrow's threads may outlive Python, and would abort the program if they held its bytes.
    copy = pa.BufferOutputStream()
    copy.write(block)
    table = csv.read_csv(
        pa.BufferReader(copy.getvalue()),
        csv.ReadOptions(autogenerate_column_names=True, block_size=BYTES_PER_THREAD),
        csv.ParseOptions(delimiter=delimiter, quote_char=delimiter in ",;\t" and '"'),
        csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            include_missing_columns=True,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    return pa.Table.from_arrays([*map(_narrowed, table.columns)], table.column_names)


def _narrowed(column: Column) -> Column:
    """A byte a row for labels and conditions."""
    is_small = column.type == WORD and all(len(part.dictionary) < 100 for part in column.chunks)
    return column.cast(SMALL_WORD) if is_small else column
