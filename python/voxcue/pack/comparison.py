"""One enrolment against one recording, with what the ratio is made of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.pack.front_end import Features
from voxcue.pack.skipped import Skipped
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side
from voxcue.verification.talkers import Turn, enrolments_of

CHOICE = "choice of talker"


@dataclass(frozen=True)
class ScoredTalker:
    recording: str
    turns: Sequence[Turn]
    side: Side
    log_likelihood_ratio: float | None
    """Theirs alone; None for one who is not the speaker of an enrolment's other recordings."""


@dataclass(frozen=True)
class Comparison:
    log_likelihood_ratio: float
    """Natural logarithm; above 0 speaks for one speaker, and 0 is no evidence."""
    shares: Mapping[str, float]
    """The systems' terms and the offset, which add up to the ratio."""
    enrolment: Side
    test: Side
    """With several talkers, the sides and the shares are those of the best match."""
    skipped: Skipped
    unfamiliar: bool = False
    """Whether both sides are unlike the pack's data, so that their likeness counts for less."""
    enrolment_talkers: Sequence[ScoredTalker] = ()
    test_talkers: Sequence[ScoredTalker] = ()
    """Who spoke when. There are none where talkers were not looked for."""


class Pairing:
    """Each voice that may be the enrolled speaker, against each talker of the test."""

    def __init__(self, enrolled: Features, ids: Sequence[str], test: Features) -> None:
        self._enrolled, self._test = enrolled, test
        # No id starts with a space, so these keys cannot be an enrolled recording's.
        self._keys = {key: f" {key}" for key in test.sides}
        self._models = enrolments_of(ids, enrolled.talkers)
        self.features = enrolled.joined(test, self._keys)

    def plan(self, both_ways: bool) -> Plan:
        keys = list(self._keys.values())
        forth = Plan.crossed(self._models, keys)
        if not both_ways:
            return forth
        models = [key for (key,) in self._models]
        return Plan.joined([forth, Plan([(key,) for key in keys], models, forth.test, forth.enrol)])

    def comparison(self, terms: Mapping[str, Array], is_unfamiliar: Array) -> Comparison:
        """From each system's term in each trial of the plan."""
        shape = -1, len(self._models), len(self._keys)
        by_pair = {system: term.reshape(shape).mean(axis=0) for system, term in terms.items()}
        ratios = sum(by_pair.values(), np.zeros(shape[1:]))
        model, test = np.unravel_index(ratios.argmax(), ratios.shape)
        shares = {system: float(term[model, test]) for system, term in by_pair.items()}
        if ratios.size > 1:
            shares[CHOICE] = _log_mean(ratios) - float(ratios.max())
        rows = zip(self._models, ratios, strict=True)
        return Comparison(
            math.fsum(shares.values()),
            shares,
            Side.merged([self._enrolled.sides[key] for key in self._models[model]]),
            list(self._test.sides.values())[test],
            self.features.skipped,
            bool(is_unfamiliar.reshape(shape)[0, model, test]),
            _scored(self._enrolled, {key: row for group, row in rows for key in group}),
            _scored(self._test, dict(zip(self._keys, ratios.T, strict=True))),
        )


def _scored(features: Features, ratios: Mapping[str, Array]) -> list[ScoredTalker]:
    own = {key: _log_mean(pairs) for key, pairs in ratios.items()}
    return [
        ScoredTalker(recording, talker.turns, features.sides[talker.key], own.get(talker.key))
        for recording, talkers in features.talkers.items()
        for talker in talkers
    ]


def _log_mean(ratios: Array) -> float:
    """Sorted, so that rounding too is the same both ways round."""
    return float(np.logaddexp.reduce(np.sort(ratios, axis=None)) - math.log(ratios.size))
