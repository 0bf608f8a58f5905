"""One linear SVM per target, against the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.backends.base import Verifier
from voxcue.models.gmm import map_offsets
from voxcue.models.nap import inner_products, project_out, train_nap, unit_rows
from voxcue.models.scaling import Scaling, scale, train_scaling
from voxcue.models.svm import target_planes
from voxcue.ranges import CountOrZero, Positive
from voxcue.verification.backends.eigenchannels import Eigenchannels

BLOCK = 256
"""Recordings at a time."""


@dataclass(frozen=True)
class Svm(Eigenchannels, Verifier):
    """Takes vectors, n-gram counts (`ngrams`), or GMM statistics (`eigenchannels`)."""

    scaling: Scaling = "none"
    ngrams: CountOrZero = 0
    nap: CountOrZero = 0
    unit_length: bool = True
    """Short recordings give longer vectors; this evens them out."""
    cost: Positive = 10.0
    regression: bool = False

    def train(self, values: Sequence[Any], recordings: Sequence[Recording]) -> Arrays:
        """Beside `values`, at most two arrays of their size are held at a time."""
        model: dict[str, Array] = {}
        if self.eigenchannels:
            counts = np.sum([statistics[:, :1] for statistics in values], axis=0)
            model |= self.train_channels(values, recordings)
            model["root_weights"] = np.sqrt(counts / counts.sum())
        vectors = (
            _by_blocks(partial(self._unscaled, model), values) if self.eigenchannels else values
        )
        model |= train_scaling(vectors, self.scaling, self.ngrams)
        vectors = _by_blocks(partial(scale, model), vectors)
        model["centre"] = vectors.mean(axis=0)
        vectors -= model["centre"]
        # The cost means the same for every representation if the mean length is 1.
        squares = _by_blocks(lambda block: (block**2).sum(axis=1), vectors)
        model["length"] = np.sqrt(squares.mean(keepdims=True)) + 1e-10
        vectors = _by_blocks(partial(self._sized, model), vectors)
        speakers = np.array([recording.speaker for recording in recordings])
        model["nap"] = train_nap(vectors, speakers, self.nap)
        return model

    def prepare(self, model: Arrays, values: Sequence[Any]) -> Array:
        vectors = scale(model, self._unscaled(model, values)) - model["centre"]
        return self._sized(model, project_out(vectors, model["nap"]))

    def fit_impostors(self, impostors: Array) -> Arrays:
        return {"impostors": impostors, "kernel": inner_products(impostors, impostors)}

    def enrol(self, model: Arrays, prepared: Array, groups: Sequence[Sequence[int]]) -> Array:
        return target_planes(
            prepared, groups, model["impostors"], model["kernel"], self.cost, self.regression
        )

    def probe(self, model: Arrays, prepared: Array) -> Array:
        return np.pad(prepared, ((0, 0), (0, 1)), constant_values=1)

    def _unscaled(self, model: Arrays, values: Sequence[Any]) -> Any:
        if not self.eigenchannels:
            return values
        statistics = self.compensated(model, np.asarray(values))
        return map_offsets(statistics, self.relevance) * model["root_weights"]

    def _sized(self, model: Arrays, vectors: Array) -> Array:
        return unit_rows(vectors) if self.unit_length else vectors / model["length"]


def _by_blocks(function: Callable[[Any], Array], values: Sequence[Any] | Array) -> Array:
    """A new array of the rows that `function` gives, whose temporaries stay small."""
    first = function(values[:BLOCK])
    rows = np.empty((len(values), *first.shape[1:]), first.dtype)
    rows[:BLOCK] = first
    for start in range(BLOCK, len(values), BLOCK):
        rows[start : start + BLOCK] = function(values[start : start + BLOCK])
    return rows
