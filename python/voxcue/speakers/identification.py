"""Bayes' rule over the enrolled speakers, who are equally likely, and a stranger."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array


@dataclass(frozen=True)
class Identification:
    id: str
    speaker: str | None
    """None for a stranger, and for a recording with nothing to go on."""
    log_likelihood_ratio: float
    """The best speaker's, even if a stranger is likelier; 0 with nothing to go on."""
    probability: float | None
    """That the answer is right; None with nothing to go on."""
    candidates: dict[str, float]
    """The best speakers and their log-likelihood ratios, in order."""


class Ranking(NamedTuple):
    """Some speakers against some tests, of which each array has a column for each."""

    names: Array
    ratios: Array
    """Of the best speakers alone, in order; -inf for no evidence."""
    total: Array
    """The log of the sum of all their likelihood ratios."""
    speakers: int

    @classmethod
    def of(cls, names: Sequence[str], ratios: Array, top: int) -> Ranking:
        is_missing = np.isnan(ratios)
        total = _log_sum(np.where(is_missing, 0, ratios))
        rows, best = _best(np.where(is_missing, -np.inf, ratios), top)
        return cls(np.array(names, object)[rows], best, total, len(names))

    @classmethod
    def joined(cls, parts: Sequence[Ranking], top: int) -> Ranking:
        names, ratios, totals, counts = zip(*parts, strict=True)
        rows, best = _best(np.vstack(ratios), top)
        chosen = np.take_along_axis(np.vstack(names), rows, axis=0)
        return cls(chosen, best, _log_sum(np.stack(totals)), sum(counts))

    def decisions(self, ids: Sequence[str], stranger_prior: float) -> Iterator[Identification]:
        stranger = threshold(self.speakers, stranger_prior)
        totals = np.logaddexp(self.total, stranger)
        for key, names, ratios, total in zip(ids, self.names.T, self.ratios.T, totals, strict=True):
            candidates = {n: float(r) for n, r in zip(names, ratios, strict=True) if r > -np.inf}
            if not candidates:
                yield Identification(key, None, 0.0, None, {})
                continue
            best = float(ratios[0])
            probability = min(math.exp(max(best, stranger) - total), 1.0)
            speaker = names[0] if best > stranger else None
            yield Identification(key, speaker, best, probability, candidates)


def threshold(enrolled: int, stranger_prior: float) -> float:
    """The log-likelihood ratio at which one enrolled speaker is as likely as a stranger."""
    odds = enrolled * stranger_prior / (1 - stranger_prior)
    return math.log(odds) if odds else -math.inf


def _best(ratios: Array, top: int) -> tuple[Array, Array]:
    """Each column's highest, and their rows. Of equals, the first comes first."""
    left, columns = ratios.copy(), np.arange(ratios.shape[1])
    rows, best = [], []
    for _ in range(min(top, len(ratios))):
        rows.append(left.argmax(axis=0))
        best.append(left[rows[-1], columns])
        left[rows[-1], columns] = -np.inf
    return np.stack(rows), np.stack(best)


def _log_sum(logs: Array) -> Array:
    highest = logs.max(axis=0)
    return highest + np.log(np.exp(logs - highest).sum(axis=0))
