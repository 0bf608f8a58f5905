"""Kaldi's back end for speaker vectors: centring, LDA, length normalisation and PLDA."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.models.plda import Sums, plda_models, plda_probes, train_lda, train_plda
from voxcue.ranges import Count, NonNegative
from voxcue.verification.backends.embeddings import EmbeddingVerifier, group_sums

Pass = Callable[[Callable[[Array, Array], Sums]], Iterable[Sums]]
"""Calls a function on every batch of training vectors, with a number for each one's speaker."""


@dataclass(frozen=True)
class Plda(EmbeddingVerifier):
    """An enrolment of several recordings is their mean, and counts for as many."""

    dimensions: Count = 200
    """That LDA keeps, at most."""
    smoothing: NonNegative = 1.0
    """Made-up recordings a dimension, which steady the scatter of few speakers. Kaldi has 0."""

    def train(self, values: Sequence[Any], recordings: Sequence[Recording]) -> Arrays:
        speakers = np.unique([r.speaker for r in recordings], return_inverse=True)[1]
        return self.train_in_passes(lambda summed: [summed(np.asarray(values), speakers)])

    def train_in_passes(self, over: Pass) -> Arrays:
        """For more vectors than memory holds."""
        first = train_lda(Sums.joined(over(Sums.of)), self.dimensions, self.smoothing)
        model = _single(mean=first[0], lda=first[1])
        sums = Sums.joined(over(lambda rows, speakers: Sums.of(_projected(model, rows), speakers)))
        offset, basis, between = train_plda(sums, self.smoothing)
        return model | _single(offset=offset, basis=basis, between=between)

    def prepare(self, model: Arrays, values: Sequence[Any]) -> Array:
        rows = _projected(model, np.asarray(values, np.float32)) - model["offset"]
        return (rows @ model["basis"] - model.get("centre", 0)).astype(np.float32, copy=False)

    def enrol(self, model: Arrays, prepared: Array, groups: Sequence[Sequence[int]]) -> Array:
        counts = np.array([len(group) for group in groups], np.float32)
        return plda_models(group_sums(prepared, groups) / counts[:, None], counts, model["between"])

    def probe(self, model: Arrays, prepared: Array) -> Array:
        return plda_probes(prepared, model["between"])


def _projected(model: Arrays, vectors: Array) -> Array:
    """With a mean square of 1."""
    rows = vectors @ model["lda"]
    rows -= model["mean"] @ model["lda"]
    rows *= np.sqrt(rows.shape[1] / np.maximum(np.vecdot(rows, rows), 1e-20))[:, None]
    return rows


def _single(**arrays: Array) -> dict[str, Array]:
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
