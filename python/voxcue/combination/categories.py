"""Side information: each trial's categories, such as its channel pair, and its measures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from voxcue.arrays import Array

DURATION = "duration=seconds"
"""The measure that is the log of the harmonic mean of both sides' seconds of speech."""


def unfamiliarity(stream: str) -> str:
    """The measure of how far from the training data the nearer side is, in these conditions."""
    return f"conditions={stream} unfamiliarity"


def likeness(stream: str) -> str:
    """The measure of how far both sides lean toward the same channel."""
    return f"conditions={stream} likeness"


@dataclass(frozen=True)
class Categories:
    """Trials that agree in every kind share a cell."""

    cells: Sequence[Mapping[str, str]]
    """Each cell's category by kind. A kind that is unknown there is left out."""
    cell: Array
    """For each trial, an index into `cells`."""
    measures: Mapping[str, Array] = field(default_factory=dict)
    """Side information that comes by degrees, named `kind=measure`; NaN where it is unknown."""

    @classmethod
    def none(cls, trials: int) -> Categories:
        return cls([{}], np.zeros(trials, int))

    def __getitem__(self, trials: Array) -> Categories:
        measures = {name: own[trials] for name, own in self.measures.items()}
        return Categories(self.cells, self.cell[trials], measures)

    def where(self, test: Callable[[Mapping[str, str]], bool]) -> Array:
        return np.array([test(cell) for cell in self.cells])[self.cell]

    def names(self, kinds: Iterable[str]) -> list[str]:
        """`kind=category` for all that occur, of the kinds that vary."""
        used = [self.cells[index] for index in np.unique(self.cell)]
        found = {kind: {cell.get(kind) for cell in used} for kind in kinds}
        return [
            f"{kind}={category}"
            for kind, categories in found.items()
            for category in sorted(filter(None, categories))
            if len(categories) > 1
        ]

    def design(self, names: Sequence[str]) -> Array:
        """A row per cell: 1 for the global weights, then 1 for each of `names` that it is in."""
        pairs = [name.split("=", 1) for name in names]
        rows = [[1, *(cell.get(kind) == value for kind, value in pairs)] for cell in self.cells]
        return np.array(rows, float)


def is_foreign(cell: Mapping[str, str]) -> bool:
    """Whether either side is not English, so that the ASR systems do not apply."""
    return "other" in cell.get("language", "")
