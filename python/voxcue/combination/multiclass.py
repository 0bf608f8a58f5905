"""Multinomial logistic regression over several systems' class scores, at equal priors."""

from dataclasses import dataclass, field, replace

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.combination.newton import minimise
from voxcue.models.folds import assign_folds, balanced_weights

PENALTY = 0.3
"""On the squared weights of scores of unit spread, against a loss summed over the rows."""
FOLDS = 5
CLEAR = 1.645
"""Standard errors: guessing gets that far one time in twenty."""
LENGTHS = (0.05, 0.95)
"""The quantiles of the training rows' seconds between which a system's weight may rise."""
BRIEFEST = 0.5
"""Seconds. Less speech than this is not measured, and is given as none."""
FULL_SAY = 50
"""With this many rows of a class, a corpus counts for as much as any other."""


@dataclass(frozen=True)
class MulticlassCombiner:
    """Keeps its training scores, since each set of present systems needs weights of its own."""

    held_out: Array
    """Cross-fitted scores by row, system and class; NaN where a system has none."""
    classes: Array
    seconds: Array = field(default_factory=lambda: np.zeros(0))
    """Of each row's speech. With them, longer speech may count for more."""
    corpora: Array = field(default_factory=lambda: np.zeros(0, int))
    """Each row's. With them, a large and easy corpus cannot make the odds bold for all."""

    @property
    def arrays(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if len(array)}

    def of(self, systems: list[int]) -> MulticlassCombiner:
        return replace(self, held_out=self.held_out[:, systems])

    def at(self, rows: Array) -> MulticlassCombiner:
        return MulticlassCombiner(**{name: array[rows] for name, array in self.arrays.items()})

    def log_likelihoods(self, scores: Array, seconds: Array) -> Array:
        """By row and class, but for a constant a row; zeros where there is nothing to go on."""
        trained = ~np.isnan(self.held_out[..., 0])
        present = ~np.isnan(scores[..., 0]) & trained.any(axis=0)
        result = np.zeros((len(scores), self.held_out.shape[2]))
        for systems in np.unique(present, axis=0):
            complete = np.asarray(trained[:, systems].all(axis=1))
            if systems.any() and set(self.classes[complete]) == set(self.classes):
                own = self.at(complete).of(np.flatnonzero(systems).tolist())
                rows = (present == systems).all(axis=1)
                result[rows] = own._regression(scores[rows][:, systems], seconds[rows])
        return result

    def beats_chance(self, groups: Array) -> bool:
        """Whether held-out rows are told right more often than guessing explains, at equal priors.

        Each of the rows' `groups` counts once, and a row without an answer is a guess.
        """
        folds = assign_folds(self.classes, groups, FOLDS)
        found = np.zeros((len(groups), self.held_out.shape[2]))
        for own in (folds == fold for fold in np.unique(folds)):
            found[own] = self.at(~own).log_likelihoods(self.held_out[own], self.seconds[own])
        is_right, chance = found.argmax(axis=1) == self.classes, 1 / found.shape[1]
        excess = balanced_weights(self.classes) * (is_right - chance) * found.any(axis=1)
        by_group = np.bincount(groups, excess)
        return bool(by_group.sum() > CLEAR * np.linalg.norm(by_group))

    def _regression(self, scores: Array, seconds: Array) -> Array:
        """Fit weights for each system and an offset for each class, and apply them."""
        count, say = self.held_out.shape[2], self._say()
        # Rows that show only some classes can teach a scale, but no preference among them.
        has_all = len(set(self.classes)) == count
        centred = _centred(self.held_out)
        means = np.average(centred, axis=0, weights=say) * has_all
        spreads = np.sqrt(centred.var(axis=0).mean(axis=1))[:, None] + 1e-9

        def features(scores: Array, seconds: Array) -> Array:
            standard = ((_centred(scores) - means) / spreads).mT
            return np.concatenate([standard * gain for gain in self._gains(seconds)], axis=2)

        own = features(self.held_out, self.seconds)
        size = own.shape[2]
        if has_all:
            own = np.dstack([own, np.broadcast_to(np.eye(count), (len(own), count, count))])
        loss = _CrossEntropy(own, self.classes, _balanced(say, self.classes))
        fitted = minimise(loss, np.full(own.shape[2], PENALTY), np.arange(size)[:, None])
        return features(scores, seconds) @ fitted[:size] + (fitted[size:] if has_all else 0)

    def _gains(self, seconds: Array) -> list[Array]:
        """What a system's weights are multiplied by: one for any length, one for longer speech."""
        if not len(self.seconds):
            return [np.ones(1)]
        shortest, longest = np.quantile(self.seconds.clip(min=BRIEFEST), LENGTHS)
        lengths = seconds.clip(min=BRIEFEST)[:, None, None] / shortest
        return [lengths.clip(max=1), np.log10(lengths.clip(1, longest / shortest))]

    def _say(self) -> Array:
        if not len(self.corpora):
            return np.ones(len(self.classes))
        pairs = np.column_stack([self.corpora, self.classes])
        _, cells, sizes = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
        return _balanced(1 / np.maximum(sizes, FULL_SAY)[cells], self.classes)


def one_against_rest(log_likelihoods: Array) -> Array:
    """Each class's log-likelihood ratio against an even mixture of the others."""
    count = log_likelihoods.shape[1]
    others = np.where(np.eye(count, dtype=bool), -np.inf, log_likelihoods[:, None, :])
    return log_likelihoods - (np.logaddexp.reduce(others, axis=2) - np.log(count - 1))


def _centred(scores: Array) -> Array:
    return scores - scores.mean(axis=2, keepdims=True, dtype=np.float64)


def _balanced(weights: Array, classes: Array) -> Array:
    """Rescaled to a mean of one and the same total for every class."""
    means = np.bincount(classes, weights)[classes] / np.bincount(classes)[classes]
    return balanced_weights(classes) * weights / means


class _CrossEntropy:
    """Of `features` by row, class and parameter."""

    def __init__(self, features: Array, classes: Array, importance: Array) -> None:
        self.features, self.importance = features, importance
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
