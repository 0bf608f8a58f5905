"""The log-likelihood ratio between a MAP-adapted GMM and the background model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.backends.base import Verifier
from voxcue.models.gmm_ratio import ratio_models, ratio_probes
from voxcue.verification.backends.eigenchannels import Eigenchannels


@dataclass(frozen=True)
class GmmRatio(Eigenchannels, Verifier):
    """Frames keep the background model's posteriors, so the ratio is linear in the statistics."""

    first_order: bool = False
    """Leave out the term that is quadratic in the speaker's offsets."""

    def train(self, values: Sequence[Array], recordings: Sequence[Recording]) -> Arrays:
        return self.train_channels(values, recordings)

    def prepare(self, model: Arrays, values: Sequence[Array]) -> Array:
        return self.compensated(model, np.asarray(values))

    def enrol(self, model: Arrays, prepared: Array, groups: Sequence[Sequence[int]]) -> Array:
        pooled = np.stack([prepared[list(group)].sum(axis=0) for group in groups])
        return ratio_models(pooled, self.relevance, self.first_order)

    def probe(self, model: Arrays, prepared: Array) -> Array:
        return ratio_probes(prepared)
