"""Error-correcting output codes over the perplexity matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.classification.backends.phonotactic import Perplexity
from voxcue.models.folds import assign_folds
from voxcue.models.mlp import mlp_log_odds, train_mlps
from voxcue.ranges import Count

FOLDS = 4


@dataclass(frozen=True)
class Ecoc(Perplexity):
    """An MLP for each binary split of the classes; the nearest code word wins."""

    hidden: Count = 25
    most_bits: Count = 31
    """Up to six classes get every split, and more get a random choice."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        trigrams = super().train(values, classes, speakers)
        folds = assign_folds(classes, speakers, FOLDS)
        # The MLPs must see perplexities as a test gives them: from trigrams of other speakers.
        inputs = self._contrasts(trigrams, values)
        for fold in np.unique(folds):
            kept, held = folds != fold, folds == fold
            if set(classes[kept]) == set(classes):
                others = super().train([*compress(values, kept)], classes[kept], speakers[kept])
                inputs[held] = self._contrasts(others, [*compress(values, held)])
        mean, spread = inputs.mean(axis=0), inputs.std() + 1e-6
        inputs = (inputs - mean) / spread

        code, stops = code_words(classes.max() + 1, self.most_bits), folds == 0
        networks = train_mlps(inputs, code[classes], stops, self.hidden)
        bits = _helpful_bits(mlp_log_odds(networks, inputs[stops]), code, classes[stops])
        return {
            **trigrams,
            **{name: weights[bits] for name, weights in networks.items()},
            "mean": mean,
            "spread": np.array([spread]),
            "code": code[:, bits],
        }

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        inputs = (self._contrasts(model, values) - model["mean"]) / model["spread"]
        return _nearness(mlp_log_odds(model, inputs), model["code"])

    def _contrasts(self, model: Arrays, values: Sequence[Array]) -> Array:
        """Log perplexities, less each recogniser's mean, which tells of the recording alone."""
        logs = np.log(self.matrix(model, values), dtype=np.float32)
        return (logs - logs.mean(axis=2, keepdims=True)).reshape(len(values), -1)


def code_words(classes: int, most_bits: int) -> Array:
    """A row of 1 and -1 per class, where no column is constant."""
    if 2 ** (classes - 1) - 1 <= most_bits:
        bits = np.arange(1, 2 ** (classes - 1)) >> np.arange(classes)[:, None] & 1
    else:
        halves = np.tile(np.arange(classes)[:, None] % 2, most_bits)
        bits = np.random.default_rng(0).permuted(halves, axis=0)
    return (2 * bits - 1).astype(np.float32)


def _nearness(log_odds: Array, code: Array) -> Array:
    """Minus the expected Hamming distance to each code word, up to a constant."""
    return np.tanh(log_odds / 2) @ code.T / 2


def _helpful_bits(log_odds: Array, code: Array, classes: Array) -> list[int]:
    """Drop, in turn, each split without which fewer held-out rows are wrong."""

    def errors(bits: list[int]) -> int:
        return int(np.sum(_nearness(log_odds[:, bits], code[:, bits]).argmax(axis=1) != classes))

    kept = list(range(code.shape[1]))
    for bit in range(code.shape[1]):
        fewer = [other for other in kept if other != bit]
        tells_all_apart = fewer and len(np.unique(code[:, fewer], axis=0)) == len(code)
        if tells_all_apart and errors(fewer) < errors(kept):
            kept = fewer
    return kept
