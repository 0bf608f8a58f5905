"""Recording tables, as typed by hand or saved by a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import parse_recording
from voxcue.corpus.lines import open_text
from voxcue.errors import VoxcueError, examples
from voxcue.spreadsheets import unescaped

Row = dict[str, str]

DELIMITERS = "\t;,"
MOST_TITLE_LINES = 20
SYNONYMS = {"sex": "gender"}


def read_recording_table(path: Path, problems: list[str]) -> list[Recording]:
    """Paths are relative to the table, and are only ever opened as files."""
    rows = read_rows(path, ("id", "path"), problems)
    _take_channels_as_tracks(list(rows.values()))
    folder = path.absolute().parent
    recordings = []
    first_lines: dict[str, int] = {}
    for number, row in rows.items():
        key, file = row.pop("id"), row.pop("path")
        try:
            if not file:
                raise VoxcueError(f"{key} has no path: name its audio file")
            if first_lines.setdefault(key, number) != number:
                raise VoxcueError(f"the id {key} is also on line {first_lines[key]}: change one")
            recordings.append(parse_recording(key, str(folder / file), False, row))
        except VoxcueError as error:
            problems.append(f"{path}:{number}: {error}")
    return recordings


def read_rows(path: Path, required: Sequence[str], problems: list[str]) -> dict[int, Row]:
    """By line number, each row's cells under their column's lower-case name."""
    with open_text(path) as file:
        lines = file.readlines()
    skipped, delimiter, names = _find_header(path, lines, required)
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise VoxcueError(f"{path}:{skipped}: two columns mean '{examples(repeated)}': rename one")
    rows = {}
    try:
        for number, cells in _split(lines[skipped:], delimiter):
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
    return rows


def _find_header(
    path: Path, lines: list[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:MOST_TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            names = [_unquoted(cell).lower() for cell in line.split(delimiter)]
            if set(required) <= set(names):
                return number, delimiter, [SYNONYMS.get(name, name) for name in names]
    raise VoxcueError(
        f"{path} has no header with the columns {' and '.join(required)}: "
        "add one, with tabs, commas or semicolons between the names"
    )


def _split(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    if delimiter == "\t":  # mostly unquoted, so a quotation mark must not swallow later lines
        for number, line in enumerate(lines, 1):
            yield number, [_unquoted(cell) for cell in line.split("\t")]
    else:
        trimmed = (line.rstrip() + "\n" for line in lines)
        reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return (quoted[1].replace('""', '"') if quoted else cell).strip()


def _take_channels_as_tracks(rows: list[Row]) -> None:
    """`channel` is an acoustic label such as `tel`, unless it only names sides of a call."""
    values = {row.get("channel", "").lower() for row in rows}
    if values <= {"a", "b", "1", "2", ""}:
        for row in rows:
            channel = row.pop("channel", "")
            row["track"] = row.get("track") or channel
