"""Multinomial logistic regression over several systems' class scores, at equal priors."""

from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.models.folds import balanced_weights

PENALTY = 0.3
"""On the squared weights of scores of unit spread, against a loss summed over the rows."""
MOST_STEPS = 50


class Mixture(NamedTuple):
    weights: Array
    """One per system, none negative."""
    offsets: Array
    """One per class."""

    def log_likelihoods(self, scores: Array) -> Array:
        """From scores by row, system and class; up to a constant in each row."""
        return self.weights @ scores + self.offsets


def fit_mixture(scores: Array, classes: Array) -> Mixture:
    """`scores` are by row, system and class, and must come from models that did not see the row."""
    rows, systems, count = scores.shape
    centred = scores - scores.mean(axis=2, keepdims=True, dtype=np.float64)
    means = centred.mean(axis=0)
    spreads = np.sqrt(centred.var(axis=0).mean(axis=1)) + 1e-9
    features = ((centred - means) / spreads[:, None]).mT
    indicators = np.broadcast_to(np.eye(count), (rows, count, count))
    # A system that only helps by being subtracted fits these rows' noise, and fails on others.
    used = np.ones(systems, bool)
    while True:
        fitted = _newton(np.concatenate([features[..., used], indicators], axis=2), classes)
        weights = np.zeros(systems)
        weights[used] = fitted[:-count] / spreads[used]
        if weights.min() >= 0:
            return Mixture(weights, fitted[-count:] - weights @ means)
        used &= weights >= 0


def one_against_rest(log_likelihoods: Array) -> Array:
    """Each class's log-likelihood ratio against an even mixture of the others."""
    count = log_likelihoods.shape[1]
    others = np.where(np.eye(count, dtype=bool), -np.inf, log_likelihoods[:, None, :])
    return log_likelihoods - (np.logaddexp.reduce(others, axis=2) - np.log(count - 1))


def _newton(features: Array, classes: Array) -> Array:
    """`features` are by row, class and parameter."""
    weights, size = balanced_weights(classes), features.shape[2]
    observed = weights @ features[np.arange(len(classes)), classes]
    flat, parameters = features.reshape(-1, size), np.zeros(size)

    def log_posteriors(candidate: Array) -> Array:
        logits = features @ candidate
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def loss(candidate: Array) -> float:
        truths = log_posteriors(candidate)[np.arange(len(classes)), classes]
        return PENALTY * candidate @ candidate / 2 - weights @ truths

    for _ in range(MOST_STEPS):
        posteriors = np.exp(log_posteriors(parameters))
        expected = (posteriors[:, None, :] @ features)[:, 0]
        gradient = weights @ expected - observed + PENALTY * parameters
        hessian = (flat.T * (weights[:, None] * posteriors).ravel()) @ flat
        hessian += PENALTY * np.eye(size) - (expected.T * weights) @ expected
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-8:
            break
        current = loss(parameters)
        while loss(parameters - step) > current:
            step /= 2
        parameters = parameters - step
    return parameters
