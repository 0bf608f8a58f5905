"""Searching a graph with Kaldi's decoders."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.kaldi.archives import Table
from voxcue.kaldi.lang import compile_fst
from voxcue.kaldi.programs import Kaldi, flags, kaldi_scratch
from voxcue.models.lattices import END
from voxcue.models.mixtures import Mixtures

PIECE_FRAMES = 10_000
"""A decoder keeps all that it has seen, so longer recordings are decoded in pieces."""
FRAMES_AT_ONCE = 30_000
"""Bounds the likelihoods held in memory and on disk."""


class Hypothesis(NamedTuple):
    labels: Array
    states: Array
    """Transition ids."""
    lattices: Sequence[Array] = ()
    """One for each piece, in the form of `models.lattices`, with labels from 0."""


@dataclass(frozen=True)
class Search:
    acoustic_scale: float
    beam: float
    max_active: int
    lattice_beam: float = 0.0
    """0 finds the best path only."""

    def decode(
        self, model: Path, mixtures: Mixtures, graph: Path, frames: Table
    ) -> dict[str, Hypothesis]:
        """`mixtures` are those of `model`. A recording is left out if a piece of it fails."""
        pieces = [
            (key, piece)
            for key, rows in frames.items()
            for piece in np.array_split(rows, math.ceil(len(rows) / PIECE_FRAMES))
        ]
        rounds = np.cumsum([len(piece) for _, piece in pieces]) // FRAMES_AT_ONCE
        found: dict[str, Hypothesis] = {}
        for _, indexes in groupby(range(len(pieces)), rounds.item):
            likelihoods = {str(i): mixtures.log_likelihoods(pieces[i][1]) for i in indexes}
            found |= self._run(model, graph, likelihoods)
        hypotheses = {}
        for key, indexes in groupby(range(len(pieces)), lambda index: pieces[index][0]):
            names = [*map(str, indexes)]
            if all(name in found for name in names):
                labels, states, lattices = zip(*(found[name] for name in names), strict=True)
                joined = np.concatenate(labels), np.concatenate(states), [*chain(*lattices)]
                hypotheses[key] = Hypothesis(*joined)
        return hypotheses

    def _run(self, model: Path, graph: Path, likelihoods: Table) -> dict[str, Hypothesis]:
        limits = {"max-active": self.max_active, "min-active": min(20, self.max_active - 1)}
        options = {"acoustic-scale": self.acoustic_scale, "beam": self.beam, **limits}
        program, outputs = "decode-faster-mapped", ["ark:labels", "ark:states"]
        if self.lattice_beam:
            program, outputs = "latgen-faster-mapped", ["ark:lattices", *outputs]
            options |= {"lattice-beam": self.lattice_beam, "phone-determinize": False}
        with kaldi_scratch() as kaldi:
            inputs = (kaldi.link(model), kaldi.link(graph), kaldi.write("likelihoods", likelihoods))
            arguments = ("--allow-partial", *flags(options), *inputs, *outputs)
            kaldi.run(program, *arguments, may_find_nothing=True)
            labels, states = kaldi.read("labels"), kaldi.read("states")
            has_lattices = self.lattice_beam and states
            lattices = _read_lattices(kaldi, self.acoustic_scale) if has_lattices else {}
        return {
            name: Hypothesis(labels[name], states[name], [lattices[name]] if lattices else ())
            for name in states
        }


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


def _read_lattices(kaldi: Kaldi, acoustic_scale: float) -> dict[str, Array]:
    # Pushing also numbers the states in topological order.
    kaldi.run("lattice-push", "--push-strings=false", "ark:lattices", "ark:sorted")
    options = (f"--acoustic-scale={acoustic_scale}", "--lm-scale=1", "--rm-eps=false")
    kaldi.run("lattice-to-fst", *options, "ark:sorted", "ark,t:fsts")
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
