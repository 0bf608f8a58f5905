"""results.tsv: one figure a row."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from voxcue.files import write_tsv
from voxcue.spreadsheets import read_tsv


class Result(NamedTuple):
    task: str
    set: str
    system: str
    metric: str
    value: float
    low: float | None = None
    high: float | None = None


def write_results(path: Path, results: Iterable[Result]) -> None:
    write_tsv(path, Result._fields, results)


def read_results(path: Path) -> list[Result]:
    _, *rows = read_tsv(path)
    return [
        Result(task, subset, system, metric, float(value), *(float(x) if x else None for x in ends))
        for task, subset, system, metric, value, *ends in rows
    ]
