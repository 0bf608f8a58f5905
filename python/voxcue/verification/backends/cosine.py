"""Cosine scoring of speaker embeddings, with each kind of channel compensated on its own."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.models.nap import speaker_sums, unit_rows, within_speaker
from voxcue.ranges import Positive
from voxcue.verification.backends.embeddings import EmbeddingVerifier, group_sums

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cosine(EmbeddingVerifier):
    """Removes a channel's mean and whitens its within-speaker scatter: NAP by degrees.

    Only training reads the `channel` label. Later a vector's channel is told from the vector, and
    the channels' compensations are mixed by their posteriors.
    """

    shrinkage: Positive = 1.5
    """Added to the scatter's eigenvalues, in units of their mean. Lower it with more speakers."""

    def train(self, values: Sequence[Any], recordings: Sequence[Recording]) -> Arrays:
        vectors = np.asarray(values, np.float64)
        speakers = np.array([recording.speaker for recording in recordings])
        labels = [recording.labels.get("channel", "") for recording in recordings]
        names, channels = np.unique(labels, return_inverse=True)
        means = np.stack([vectors[channels == c].mean(axis=0) for c in range(len(names))])
        centred = vectors - means[channels]
        detector = _whitener(centred.T @ centred / len(centred), shrinkage=0.01)
        model = {"means": means, "detector": detector}

        residuals = within_speaker(vectors - _posteriors(model, vectors) @ means, speakers)
        if not len(residuals):
            log.warning("no training speaker has two embeddings: they are centred, not whitened")
        channels = channels[speaker_sums(np.ones(len(speakers)), speakers) > 1]
        # A channel's own scatter outweighs the pooled one once it has more rows than dimensions.
        pooled = residuals.T @ residuals * vectors.shape[1] / max(len(residuals), 1)
        by_channel = (residuals[channels == c] for c in range(len(names)))
        whiteners = [
            _whitener((own.T @ own + pooled) / (len(own) + len(pooled)), self.shrinkage)
            for own in by_channel
        ]
        return model | {"whiteners": np.stack(whiteners)}

    def untrained(self, model: Arrays) -> Arrays:
        """Plain cosine."""
        identity = np.eye(len(model["detector"]))
        return {
            "means": np.zeros((1, len(identity))),
            "detector": identity,
            "whiteners": identity[None],
        }

    def prepare(self, model: Arrays, values: Sequence[Any]) -> Array:
        vectors = np.asarray(values, np.float64)
        posteriors = _posteriors(model, vectors)
        whitened = (vectors - posteriors @ model["means"]) @ model["whiteners"]
        rows = unit_rows(np.einsum("nc,cnd->nd", posteriors, whitened))
        return (unit_rows(rows - model["centre"]) if "centre" in model else rows).astype(np.float32)

    def enrol(self, model: Arrays, prepared: Array, groups: Sequence[Sequence[int]]) -> Array:
        return unit_rows(group_sums(prepared, groups))


def _whitener(scatter: Array, shrinkage: float) -> Array:
    """The symmetric inverse root, so that all channels stay in one space."""
    energies, directions = np.linalg.eigh(scatter)
    sizes = np.maximum(energies + shrinkage * energies.mean(), 1e-10)
    return directions / np.sqrt(sizes) @ directions.T


def _posteriors(model: Arrays, vectors: Array) -> Array:
    means, whitened = model["means"] @ model["detector"], vectors @ model["detector"]
    logits = whitened @ means.T - (means**2).sum(axis=1) / 2
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
