"""Kaldi tables: ark files of matrices, vectors and waves, and text files of token strings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import kaldiio
import numpy as np

from voxcue.arrays import Array


class Wave(NamedTuple):
    rate: int
    samples: Array
    """int16."""


Table = Mapping[str, Any]
"""By recording id: float32 matrices or vectors, int32 vectors, waves, or strings of tokens."""


def write_table(path: Path, table: Table, index: Path | None = None) -> None:
    """Write strings as lines of text, and anything else as a binary ark, with an scp if asked."""
    if is_text(table):
        lines = (f"{key} {tokens}\n" for key, tokens in table.items())
        path.write_text("".join(lines), encoding="utf-8")
    else:
        kaldiio.save_ark(str(path), dict(table), scp=index and str(index))


def is_text(table: Table) -> bool:
    return isinstance(next(iter(table.values()), None), str)


def read_table(path: Path) -> dict[str, Any]:
    """Read what `write_table` or a Kaldi program wrote: text if it is named *.txt, else an ark."""
    if path.suffix == ".txt":
        lines = path.read_text(encoding="utf-8").split("\n")
        return {key: rest.strip() for key, _, rest in (s.partition(" ") for s in lines if s)}
    with path.open("rb") as archive:
        return {
            key: value if isinstance(value, np.ndarray) else Wave(*value)
            for key, value in kaldiio.load_ark(archive)
        }
