"""Tables with a header, as typed by hand or saved by a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from voxcue.corpus.lines import open_text
from voxcue.corpus.naming import Row
from voxcue.errors import VoxcueError, examples
from voxcue.spreadsheets import unescaped

DELIMITERS = "\t;,"
MOST_TITLE_LINES = 20


def read_rows(path: Path, required: Sequence[str], problems: list[str]) -> dict[int, Row]:
    """Of a table that must have these columns."""

    def has_all(names: list[str]) -> bool:
        return set(required) <= set(names)

    names, rows = read_table(path, has_all, problems)
    if not has_all(names):
        raise VoxcueError(
            f"{path} has no header with the columns {' and '.join(required)}: "
            "add one, with tabs, commas or semicolons between the names"
        )
    return rows


def read_table(
    path: Path, likeness: Callable[[list[str]], int], problems: list[str]
) -> tuple[list[str], dict[int, Row]]:
    """The columns' lower-case names and, by line number, each row's cells under those.

    The header is the first of the opening lines whose cells have the greatest `likeness` to one.
    """
    with open_text(path) as file:
        lines = file.readlines()
    if not lines:
        raise VoxcueError(f"{path} is empty: give a header and a line per recording")
    readings = (
        (number, delimiter, _names(line, delimiter))
        for number, line in enumerate(lines[:MOST_TITLE_LINES], 1)
        for delimiter in DELIMITERS
    )
    skipped, delimiter, names = max(readings, key=lambda reading: likeness(reading[2]))
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise VoxcueError(f"{path}:{skipped}: two columns mean '{examples(repeated)}': rename one")
    rows = {}
    try:
        for number, cells in _split(lines[skipped:], delimiter, len(names)):
            if any(cells[len(names) :]):
                problems.append(
                    f"{path}:{skipped + number}: {len(cells)} cells under {len(names)} column "
                    f"names: if a cell holds {delimiter!r}, put it in double quotes"
                )
            elif any(cells):
                cells += [""] * (len(names) - len(cells))
                if "wav_command" in names:  # a table that the recipe wrote
                    cells = [unescaped(cell) for cell in cells]
                rows[skipped + number] = {n: c for n, c in zip(names, cells, strict=False) if n}
    except csv.Error as error:
        raise VoxcueError(f"{path}: {error}: close or double each quotation mark") from None
    return list(filter(None, names)), rows


def _names(line: str, delimiter: str) -> list[str]:
    """A name in quotation marks may hold the delimiter."""
    cells = re.findall(rf'( *"[^"]*" *|[^{delimiter}]*)(?:{delimiter}|$)', line.rstrip("\r\n"))
    return [_unquoted(cell).lower() for cell in cells[: line.count(delimiter) + 1]]


def _split(lines: list[str], delimiter: str, width: int) -> Iterable[tuple[int, list[str]]]:
    if delimiter != "\t":
        return _csv_rows((line.rstrip() + "\n" for line in lines), delimiter)
    # Corpora quote nothing: a quotation mark holds tabs or lines only if that evens the rows.
    if any(line.count("\t") + 1 != width for line in lines if line.strip()):
        with suppress(csv.Error):
            rows = list(_csv_rows(lines, delimiter))
            if all(len(cells) == width for _, cells in rows if any(cells)):
                return rows
    return enumerate(([_unquoted(cell) for cell in line.split("\t")] for line in lines), 1)


def _csv_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        yield reader.line_num, [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return (quoted[1].replace('""', '"') if quoted else cell).strip()
