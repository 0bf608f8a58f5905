"""Multinomial logistic regression over several systems' class scores, at equal priors."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.newton import minimise
from voxcue.models.folds import assign_folds, balanced_weights

PENALTY = 0.3
"""On the squared weights of scores of unit spread, against a loss summed over the rows."""
FOLDS = 5
CLEAR = 1.645
"""Standard errors: guessing gets that far one time in twenty."""


@dataclass(frozen=True)
class MulticlassCombiner:
    """Keeps its training scores, since each set of present systems needs weights of its own."""

    held_out: Array
    """Cross-fitted scores by row, system and class; NaN where a system has none."""
    classes: Array

    def log_odds(self, scores: Array) -> Array:
        """Each class against the rest at equal priors; zeros where there is nothing to go on."""
        count = self.held_out.shape[2]
        trained = ~np.isnan(self.held_out[..., 0])
        present = ~np.isnan(scores[..., 0]) & trained.any(axis=0)
        result = np.zeros((len(scores), count))
        for systems in np.unique(present, axis=0):
            complete = trained[:, systems].all(axis=1)
            if systems.any() and len(set(self.classes[complete])) == count:
                weights, offsets = _fit(self.held_out[complete][:, systems], self.classes[complete])
                rows = (present == systems).all(axis=1)
                result[rows] = _one_against_rest(weights @ scores[rows][:, systems] + offsets)
        return result

    def beats_chance(self, groups: Array) -> bool:
        """Whether held-out rows are told right more often than guessing explains, at equal priors.

        Each of the rows' `groups` counts once, and a row without an answer is a guess.
        """
        folds = assign_folds(self.classes, groups, FOLDS)
        log_odds = np.zeros((len(groups), self.held_out.shape[2]))
        for own in (folds == fold for fold in np.unique(folds)):
            rest = MulticlassCombiner(self.held_out[~own], self.classes[~own])
            log_odds[own] = rest.log_odds(self.held_out[own])
        is_right, chance = log_odds.argmax(axis=1) == self.classes, 1 / log_odds.shape[1]
        excess = balanced_weights(self.classes) * (is_right - chance) * log_odds.any(axis=1)
        by_group = np.bincount(groups, excess)
        return bool(by_group.sum() > CLEAR * np.linalg.norm(by_group))


def _fit(scores: Array, classes: Array) -> tuple[Array, Array]:
    """A weight for each system, and an offset for each class."""
    rows, systems, count = scores.shape
    centred = scores - scores.mean(axis=2, keepdims=True, dtype=np.float64)
    means = centred.mean(axis=0)
    spreads = np.sqrt(centred.var(axis=0).mean(axis=1)) + 1e-9
    features = ((centred - means) / spreads[:, None]).mT
    indicators = np.broadcast_to(np.eye(count), (rows, count, count))
    loss = _CrossEntropy(np.concatenate([features, indicators], axis=2), classes)
    fitted = minimise(loss, np.full(systems + count, PENALTY), np.arange(systems)[:, None])
    weights = fitted[:systems] / spreads
    return weights, fitted[systems:] - weights @ means


def _one_against_rest(log_likelihoods: Array) -> Array:
    """Each class's log-likelihood ratio against an even mixture of the others."""
    count = log_likelihoods.shape[1]
    others = np.where(np.eye(count, dtype=bool), -np.inf, log_likelihoods[:, None, :])
    return log_likelihoods - (np.logaddexp.reduce(others, axis=2) - np.log(count - 1))


class _CrossEntropy:
    """Of `features` by row, class and parameter."""

    def __init__(self, features: Array, classes: Array) -> None:
        self.features, self.importance = features, balanced_weights(classes)
        self.truths = np.arange(len(classes)), classes

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        logits = self.features @ parameters
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return -self.importance @ logits[self.truths], np.exp(logits)

    def derivatives(self, posteriors: Array) -> tuple[Array, Array]:
        expected = (posteriors[:, None, :] @ self.features)[:, 0]
        flat = self.features.reshape(-1, self.features.shape[2])
        moments = (flat.T * (self.importance[:, None] * posteriors).ravel()) @ flat
        gradient = self.importance @ (expected - self.features[self.truths])
        return gradient, moments - (expected.T * self.importance) @ expected
