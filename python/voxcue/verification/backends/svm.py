"""One linear SVM per target, against the background."""

from collections.abc import Sequence
from dataclasses import dataclass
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
        model: dict[str, Array] = {}
        if self.eigenchannels:
            statistics = np.asarray(values)
            counts = statistics[:, :, :1].sum(axis=0)
            model |= self.train_channels(statistics, recordings)
            model["root_weights"] = np.sqrt(counts / counts.sum())
        unscaled = self._unscaled(model, values)
        model |= train_scaling(unscaled, self.scaling, self.ngrams)
        vectors = scale(model, unscaled)
        model["centre"] = vectors.mean(axis=0)
        vectors = vectors - model["centre"]
        # The cost means the same for every representation if the mean length is 1.
        model["length"] = np.sqrt((vectors**2).sum(axis=1).mean(keepdims=True)) + 1e-10
        speakers = np.array([recording.speaker for recording in recordings])
        model["nap"] = train_nap(self._sized(model, vectors), speakers, self.nap)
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
