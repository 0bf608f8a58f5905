"""Run one module's `race` in the work folder that this is, and add its rows to speed.tsv."""

import csv
import sys
from importlib import import_module
from pathlib import Path

from timing import Row

COLUMNS = ("step", "seconds", "peer", "peer_seconds", "ratio", "peak_mb")


def cells(row: Row) -> list[str]:
    seconds, peer_seconds = row["seconds"], row["peer_seconds"]
    versus = [f"{peer_seconds:.3f}", f"{peer_seconds / seconds:.2f}"] if peer_seconds else ["", ""]
    return [row["step"], f"{seconds:.3f}", row["peer"], *versus, f"{row['peak_mb']:.0f}"]


def add_rows(table: Path, rows: list[Row]) -> None:
    with table.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, dialect="excel-tab", lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(COLUMNS)
        writer.writerows(map(cells, rows))


if __name__ == "__main__":
    result = import_module(sys.argv[1]).race(Path.cwd())
    add_rows(Path("speed.tsv"), result if isinstance(result, list) else [result])
