"""A linear probe on a vector, or on the pooled layers of an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.models.folds import balanced_weights
from voxcue.models.ridge import Ridge, fit_ridge
from voxcue.ranges import Limits, NonNegative, Positive

ROWS_TO_WEIGH_LAYERS = 500


@dataclass(frozen=True)
class Probe(Classifier):
    """Ridge regression on the classes, then a linear discriminant on its outputs.

    The layers' weights, the penalty and the discriminant all come from leaving out each speaker.
    """

    penalties: Annotated[tuple[Positive, ...], Limits(min_length=1)] = (
        0.01,
        0.03,
        0.1,
        0.3,
        1.0,
        3.0,
        10.0,
    )
    """To choose from, in units of a standardised row's squared length."""
    sharpness: NonNegative = 4.0
    """A layer weighs as its own regression's error to minus this power."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        layers, balance = _layers(values), balanced_weights(classes)
        mean = np.average(layers, axis=0, weights=balance).astype(np.float32)
        gains = 1 / ((layers.std(axis=0) + 1e-6) * layers.shape[2] ** 0.5)
        layers -= mean

        if len(mean) > 1:
            some = _sample(balance)
            own = layers[some] * gains, classes[some], speakers[some]
            gains *= np.sqrt(self._shares(*own))[:, None]
        layers *= gains
        ridge = self._ridge(layers.reshape(len(layers), -1), classes, speakers)
        discriminant, offsets = _discriminant(ridge.held_out, classes)
        weights = (ridge.coefficients @ discriminant).reshape(*mean.shape, -1) * gains[..., None]
        return {"mean": mean, "weights": weights.astype(np.float32), "offsets": offsets}

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return np.tensordot(_layers(values) - model["mean"], model["weights"]) + model["offsets"]

    def _shares(self, layers: Array, classes: Array, speakers: Array) -> Array:
        layers = layers - np.average(layers, axis=0, weights=balanced_weights(classes))
        each = layers.astype(np.float32).swapaxes(0, 1)
        errors = np.array([self._ridge(layer, classes, speakers).error for layer in each])
        shares = (errors.min() / errors) ** self.sharpness
        return shares / shares.sum()

    def _ridge(self, rows: Array, classes: Array, speakers: Array) -> Ridge:
        targets = np.eye(classes.max() + 1)[classes] - 1 / (classes.max() + 1)
        return fit_ridge(rows, targets, balanced_weights(classes), speakers, self.penalties)


def _sample(weights: Array) -> Array:
    size = min(len(weights), ROWS_TO_WEIGH_LAYERS)
    return np.random.default_rng(0).choice(len(weights), size, False, weights / weights.sum())


def _layers(values: Sequence[Array]) -> Array:
    """By recording, layer and dimension."""
    return np.stack([np.atleast_2d(value) for value in values])


def _discriminant(outputs: Array, classes: Array) -> tuple[Array, Array]:
    """Gaussians of one covariance. Regression alone would mask a class that lies between others."""
    means = np.array([outputs[classes == c].mean(axis=0) for c in range(classes.max() + 1)])
    covariance = np.cov(outputs - means[classes], rowvar=False, aweights=balanced_weights(classes))
    floor = 0.01 * covariance.diagonal().mean() + 1e-6
    weights = np.linalg.solve(covariance + floor * np.eye(len(means)), means.T)
    return weights, -np.sum(means.T * weights, axis=0) / 2
