"""Searching a graph with Kaldi's decoders."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.kaldi.archives import Table
from voxcue.kaldi.lang import compile_fst
from voxcue.kaldi.programs import Kaldi
from voxcue.models.lattices import END

PIECE_FRAMES = 10_000
"""A decoder keeps all that it has seen, so longer recordings are decoded in pieces."""


class Pieces:
    """Recordings' frames, cut evenly and numbered."""

    def __init__(self, frames: Table) -> None:
        self.frames: dict[str, Array] = {}
        self._names: dict[str, list[str]] = {}
        for key, rows in frames.items():
            for piece in np.array_split(rows, math.ceil(len(rows) / PIECE_FRAMES)):
                name = str(len(self.frames))
                self.frames[name] = piece
                self._names.setdefault(key, []).append(name)

    def gather(self, results: Table) -> Iterator[tuple[str, list[Array]]]:
        """Each recording's results in order, unless a piece of it failed."""
        for key, names in self._names.items():
            if all(name in results for name in names):
                yield key, [results[name] for name in names]

    def join(self, results: Table) -> dict[str, Array]:
        return {key: np.concatenate(pieces) for key, pieces in self.gather(results)}


def best_paths(
    kaldi: Kaldi, model: Path, graph: Path, frames: Table, options: Sequence[str]
) -> tuple[Table, Table]:
    """Each recording's output labels, and its transition ids."""
    pieces = Pieces(frames)
    inputs = (kaldi.link(model), kaldi.link(graph), kaldi.write("frames", pieces.frames))
    outputs = ("ark:labels", "ark:states")
    kaldi.run("gmm-decode-faster", *options, *inputs, *outputs, may_find_nothing=True)
    return pieces.join(kaldi.read("labels")), pieces.join(kaldi.read("states"))


def make_phone_loop(kaldi: Kaldi, model: Path, phones: Sequence[int], graph: str) -> None:
    """Any phone may follow any other, at one cost. Output label k + 1 is `phones[k]`.

    The first is silence. It cannot follow itself, so that a pause is spelled in one way.
    """
    cost, elsewhere, after_silence = math.log(len(phones)), 0, 1
    spoken = range(2, len(phones) + 1)
    grammar: list[tuple[float, ...]] = [(elsewhere, after_silence, 1, 1, cost)]
    for state in (elsewhere, after_silence):
        grammar += [*((state, elsewhere, label, label, cost) for label in spoken), (state,)]
    spelling = [*((0, 0, phone, label) for label, phone in enumerate(phones, 1)), (0,)]
    kaldi.run(
        *("compile-graph", "--self-loop-scale=0.1"),
        *(kaldi.link(model / name) for name in ("tree", "final.mdl")),
        *(compile_fst(kaldi, "L.fst", spelling), compile_fst(kaldi, "G.fst", grammar), graph),
    )


def read_lattices(kaldi: Kaldi, lattices: str, acoustic_scale: float) -> dict[str, Array]:
    """Determinized lattices in the form of `models.lattices`, with labels from 0."""
    # Pushing also numbers the states in topological order.
    kaldi.run("lattice-push", "--push-strings=false", lattices, "ark:sorted", may_find_nothing=True)
    options = (f"--acoustic-scale={acoustic_scale}", "--lm-scale=1", "--rm-eps=false")
    kaldi.run("lattice-to-fst", *options, "ark:sorted", "ark,t:fsts", may_find_nothing=True)
    entries = (kaldi.folder / "fsts").read_text().split("\n\n")[:-1]
    return {key.strip(): _arcs(lines) for key, *lines in (entry.split("\n") for entry in entries)}


def _arcs(lines: Sequence[str]) -> Array:
    """OpenFst prints `source target label label cost` or `final cost`, and omits a cost of 0."""
    rows = [line.split() for line in lines]
    arcs = np.array([(*row, 0)[:5] for row in rows if len(row) > 2], float).reshape(-1, 5)
    finals = np.array([(*row, 0)[:2] for row in rows if len(row) <= 2], float)
    last = finals[:, 0].max() + 1
    ends = [(state, last, END, cost) for state, cost in finals]
    return np.vstack([arcs[:, [0, 1, 2, 4]] - [0, 0, 1, 0], ends])
