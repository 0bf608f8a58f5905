"""results.tsv: one figure a row."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from voxcue.files import whole_file


class Result(NamedTuple):
    task: str
    set: str
    system: str
    metric: str
    value: float
    low: float | None = None
    high: float | None = None


def write_results(path: Path, results: Iterable[Result]) -> None:
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, dialect="excel-tab", lineterminator="\n")
        writer.writerow(Result._fields)
        for result in results:
            figures = (result.value, result.low, result.high)
            writer.writerow(
                [*result[:4], *("" if x is None else f"{round(x, 6):.12g}" for x in figures)]
            )


def read_results(path: Path) -> list[Result]:
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, dialect="excel-tab")
    return [
        Result(task, subset, system, metric, float(value), *(float(x) if x else None for x in ends))
        for task, subset, system, metric, value, *ends in rows
    ]
