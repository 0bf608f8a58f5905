"""From a column's cells, as people fill them in, to the classes that a detector can learn."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from voxcue.audio.recording import Recording
from voxcue.classification.rows import FEWEST_GROUPS
from voxcue.corpus.headings import is_number

log = logging.getLogger(__name__)

MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null", "?", "-"}
"""Spelt exactly so, since `na` and `nan` are languages."""
MOST_NUMBERS = 10
"""More are taken for a quantity, such as age, unless they count up from 0 or 1 as codes do."""
MOST_SHOWN = 8


def classes_of(
    training: Sequence[Recording], rows: Sequence[Recording], column: str
) -> dict[str, str]:
    """The class of each of the `rows`' cells that has one. Ranges are thirds of `training`."""
    counts = Counter(r.labels.get(column, "") for r in rows)
    cells = [cell for cell, _ in counts.most_common() if cell and cell not in MISSING]
    if column == "speaker":
        return {cell: cell for cell in cells}
    numbers = {c: float(c.replace(",", ".")) for c in cells if is_number(c) and not c.isalpha()}
    if sum(counts[cell] for cell in numbers) < 0.9 * sum(counts[cell] for cell in cells):
        usual = {cell.casefold(): cell for cell in reversed(cells)}
        return {cell: usual[cell.casefold()] for cell in cells}
    distinct = sorted(set(numbers.values()))
    learnt = {(r.speaker, numbers[c]) for r in training if (c := r.labels.get(column)) in numbers}
    are_codes = any(distinct == [*range(first, first + len(distinct))] for first in (0, 1))
    if len(distinct) <= MOST_NUMBERS or are_codes or not learnt:
        return {cell: f"{numbers[cell]:.12g}" if cell in numbers else cell for cell in cells}
    low, high = np.quantile([number for _, number in learnt], [1 / 3, 2 / 3], method="nearest")
    names = f"under {low:g}", f"{low:g} to {high:g}" if low < high else f"{low:g}", f"over {high:g}"
    log.info("%s holds %d different numbers, so it is learnt as ranges", column, len(distinct))
    return {cell: names[int(n >= low) + int(n > high)] for cell, n in numbers.items()}


def with_classes(
    rows: Sequence[Recording], label: str, column: str, classes: Mapping[str, str]
) -> list[Recording]:
    def labels(cells: Mapping[str, str]) -> dict[str, str]:
        value = classes.get(cells.get(column, ""))
        return {n: c for n, c in cells.items() if n != label} | ({label: value} if value else {})

    return [replace(r, labels=labels(r.labels)) for r in rows]


def class_sizes(training: Sequence[Recording], label: str) -> dict[str, int]:
    """In speakers, or in recordings where speakers are the classes. The largest come first."""
    members = defaultdict(set)
    for r in training:
        if label in r.labels:
            members[r.labels[label]].add(r.id if label == "speaker" else r.speaker)
    return dict(Counter({name: len(own) for name, own in members.items()}).most_common())


def can_be_learnt(sizes: Mapping[str, int]) -> bool:
    return sum(size >= FEWEST_GROUPS for size in sizes.values()) >= 2


def described(sizes: Mapping[str, int], label: str) -> str:
    """What there is to learn from, or why it is too little."""
    unit = "recordings" if label == "speaker" else "speakers"
    shown = ", ".join(f"{name} ({size})" for name, size in list(sizes.items())[:MOST_SHOWN])
    shown += f" and {len(sizes) - MOST_SHOWN} more" * (len(sizes) > MOST_SHOWN)
    if can_be_learnt(sizes):
        return f"{label} has these classes (and {unit} to train on): {shown}"
    return (
        f"{label} cannot be learnt: it needs two values with {FEWEST_GROUPS} {unit} each to "
        f"train on, and has {shown or 'none'}. Add recordings, or join values"
    )
