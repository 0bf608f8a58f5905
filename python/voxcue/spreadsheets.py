"""Tab-separated tables in which text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_FORMULA = re.compile(r"'*\s*(?![-+]((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|)\Z)[-+=@]", re.IGNORECASE)
"""What starts a formula and is no number. Apostrophes count in, so that escaping can be undone."""


def escaped(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def tsv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
    writer.writerow(map(escaped, header))
    writer.writerows([escaped(x) if isinstance(x, str) else x for x in row] for row in rows)
    return text.getvalue()


def read_tsv(path: Path) -> Iterator[list[str]]:
    """The header, and then each row."""
    with path.open(encoding="utf-8", newline="") as file:
        yield from ([*map(unescaped, row)] for row in csv.reader(file, dialect="excel-tab"))
