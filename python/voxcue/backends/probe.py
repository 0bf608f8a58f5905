"""A linear probe on a vector, or on each layer of a pooled encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.models.folds import balanced_weights
from voxcue.models.multinomial import fit_mixture
from voxcue.models.ridge import fit_ridge


@dataclass(frozen=True)
class Probe(Classifier):
    """A ridge regression per layer, weighted by how well it does on speakers left out of it."""

    penalties: tuple[float, ...] = (0.01, 0.1, 1.0, 10.0)
    """To choose from, in units of a standardised row's squared length."""

    def train(self, values: Sequence[Any], classes: Array, speakers: Array) -> Arrays:
        layers, balance = _layers(values), balanced_weights(classes)
        mean = np.average(layers, axis=0, weights=balance).astype(np.float32)
        scale = 1 / ((layers.std(axis=0) + 1e-6) * layers.shape[2] ** 0.5)
        targets = np.eye(classes.max() + 1)[classes] - 1 / (classes.max() + 1)
        fits = [
            fit_ridge(layer, targets, balance, speakers, self.penalties)
            for layer in ((layers - mean) * scale).swapaxes(0, 1)
        ]
        mixture = fit_mixture(np.stack([fit.held_out for fit in fits], axis=1), classes)
        directions = np.stack([fit.coefficients for fit in fits]) * scale[..., None]
        weights = (mixture.weights[:, None, None] * directions).astype(np.float32)
        return {"mean": mean, "weights": weights, "offsets": mixture.offsets}

    def score(self, model: Arrays, values: Sequence[Any]) -> Array:
        return np.tensordot(_layers(values) - model["mean"], model["weights"]) + model["offsets"]


def _layers(values: Sequence[Array]) -> Array:
    """By recording, layer and dimension."""
    return np.stack([np.atleast_2d(value) for value in values])
