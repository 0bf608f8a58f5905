"""The log-likelihood ratio between a MAP-adapted GMM and the background model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Verifier
from voxcue.backends.eigenchannels import Eigenchannels
from voxcue.corpus.recording import Recording
from voxcue.models.gmm import map_offsets


@dataclass(frozen=True)
class GmmRatio(Eigenchannels, Verifier):
    """Frames keep the background model's posteriors, so the ratio is linear in the statistics."""

    first_order: bool = False
    """Leave out the term that is quadratic in the speaker's offsets."""

    def train(self, values: Sequence[Array], recordings: Sequence[Recording]) -> Arrays:
        return self.train_channels(np.asarray(values), recordings)

    def prepare(self, model: Arrays, values: Sequence[Array]) -> Array:
        return self.compensated(model, np.asarray(values))

    def enrol(self, model: Arrays, prepared: Array, groups: Sequence[Sequence[int]]) -> Array:
        pooled = np.stack([prepared[list(group)].sum(axis=0) for group in groups])
        offsets = map_offsets(pooled, self.relevance)
        per_count = -(offsets**2).sum(axis=2, keepdims=True) / 2 * (not self.first_order)
        return np.concatenate([per_count, offsets], axis=2).reshape(len(groups), -1)

    def probe(self, model: Arrays, prepared: Array) -> Array:
        frames = prepared[:, :, 0].sum(axis=1, keepdims=True)
        return prepared.reshape(len(prepared), -1) / np.maximum(frames, 1)
