"""The one way from compensated vectors to normalised scores, for the steps and for packs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from voxcue.arrays import Array, Arrays, load_arrays
from voxcue.models.nap import inner_products
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, model_genders
from voxcue.verification.stored import load_expanded
from voxcue.verification.system import ANY, Reader, Rows, System, gathered

Vectors = Callable[[str, Set[str]], Iterable[Rows]]
"""Gives an owner's compensated vectors of these recordings, a batch at a time."""

GENDERS = ("f", "m")
FEWEST_OF_GENDER = 4
"""Speakers in a gender's own cohort."""


class RawScores(NamedTuple):
    trials: Array
    """NaN where a side has nothing to go on."""
    on_cohort: Rows
    """Each model's scores on the cohort's recordings, and each test's by the cohort's models."""


@dataclass(frozen=True)
class Scorer:
    system: System
    folder: Path
    """Where it was trained."""

    def scores(self, plan: Plan, sides: Mapping[str, Side], read: Reader) -> Array:
        """All of the steps, in memory, from the system's representation."""

        def vectors(owner: str, keys: Set[str]) -> Iterator[Rows]:
            return self.system.compensated(
                owner, load_arrays(self.folder / owner / "model"), read, keys
            )

        directed = self.directed(plan)
        scores = np.empty(len(directed), np.float32)
        for trials, block in directed.blocks():
            genders = model_genders(block, sides)
            scores[trials] = self.normalised(block, genders, self.raw(block, genders, vectors))
        return mean_of_ways(scores, plan)

    def directed(self, plan: Plan) -> Plan:
        """If symmetric, the trials that enrol one recording follow again, with sides swapped."""
        pairs = one_against_one(plan)
        if not (self.system.symmetric and pairs.any()):
            return plan
        tests, enrol = np.unique(plan.test[pairs], return_inverse=True)
        models, test = np.unique(plan.enrol[pairs], return_inverse=True)
        groups, ids = [(plan.test_ids[t],) for t in tests], [plan.groups[m][0] for m in models]
        return Plan.joined([plan, Plan(groups, ids, enrol, test)])

    def raw(self, plan: Plan, genders: Sequence[str], vectors: Vectors) -> RawScores:
        """`genders` are the models'."""
        scores = np.full(len(plan), np.nan, np.float32)
        on_cohort: dict[str, Array] = {}
        for owner in self.system.streams:
            owned = [n for n, gender in enumerate(genders) if owner in (ANY, gender)]
            on_cohort |= self._fill(scores, plan, owner, owned, vectors)
        return RawScores(scores, on_cohort)

    def normalised(self, plan: Plan, genders: Sequence[str], raw: RawScores) -> Array:
        """Each model has the cohort of its gender."""
        norm, scores = self.system.normalisation, raw.trials.copy()
        for gender in set(genders) if norm.kind != "none" else ():
            owner = self.owner(gender)
            cohort = load_arrays(self.folder / owner / "cohort")
            is_own = np.array([each == gender for each in genders])
            trials = np.flatnonzero(is_own[plan.enrol] & ~np.isnan(scores))
            if not (cohort and len(trials)):
                continue
            span, inner = self.part_of(cohort, gender)
            models, enrol = np.unique(plan.enrol[trials], return_inverse=True)
            tests, test = np.unique(plan.test[trials], return_inverse=True)
            of_models = np.stack([raw.on_cohort[_model_key(plan.groups[n])] for n in models])
            of_tests = np.stack([raw.on_cohort[_test_key(owner, plan.test_ids[n])] for n in tests])
            scores[trials] = norm.apply(
                scores[trials],
                norm.of_models(of_models[:, span], inner)[:, enrol],
                norm.of_tests(of_tests[:, span], inner)[:, test],
            )
        return scores

    def owner(self, gender: str) -> str:
        """Whose representation a model of this gender is scored in."""
        return ANY if ANY in self.system.streams else gender

    def part_of(self, cohort: Arrays, gender: str) -> tuple[slice, Array]:
        """The cohort's rows that serve a model of this gender, and their own statistics."""
        span = _of_gender(cohort["genders"], cohort["speakers"], gender)
        scores, speakers = cohort["scores"][span, span], cohort["speakers"][span]
        return span, self.system.normalisation.of_cohort(scores, speakers)

    def _fill(
        self, scores: Array, plan: Plan, owner: str, owned: Sequence[int], vectors: Vectors
    ) -> dict[str, Array]:
        """Score the trials of the `owned` models, and return both sides' scores on the cohort."""
        enrolled = gathered(vectors(owner, {key for n in owned for key in plan.groups[n]}))
        if not enrolled:
            return {}
        verifier = self.system.verifier
        model, cohort = (load_expanded(self.folder / owner / each) for each in ("model", "cohort"))
        place = {key: row for row, key in enumerate(enrolled)}
        groups = {
            n: rows for n in owned if (rows := [place[k] for k in plan.groups[n] if k in place])
        }
        models = verifier.enrol(model, np.stack(list(enrolled.values())), list(groups.values()))
        on_cohort: dict[str, Array] = {}
        if cohort:
            names = (_model_key(plan.groups[n]) for n in groups)
            on_cohort |= zip(names, inner_products(models, cohort["probes"]), strict=True)

        model_rows = np.full(len(plan.groups), -1)
        model_rows[list(groups)] = np.arange(len(groups))
        trials_of = _by_test(plan, np.flatnonzero(model_rows[plan.enrol] >= 0))
        for batch in vectors(owner, trials_of.keys()):
            probes = verifier.probe(model, np.stack(list(batch.values())))
            for key, column in zip(batch, inner_products(probes, models), strict=True):
                scores[trials_of[key]] = column[model_rows[plan.enrol[trials_of[key]]]]
            if cohort:
                names = (_test_key(owner, key) for key in batch)
                on_cohort |= zip(names, inner_products(probes, cohort["models"]), strict=True)
        return on_cohort


def one_against_one(plan: Plan) -> Array:
    return np.array([len(group) == 1 for group in plan.groups])[plan.enrol]


def mean_of_ways(scores: Array, plan: Plan) -> Array:
    """From the scores of the directed plan, those of `plan`."""
    forth, back = np.split(scores, [len(plan)])
    if len(back):
        pairs = one_against_one(plan)
        forth[pairs] = mean_of_both(forth[pairs], back)
    return forth


def mean_of_both(forth: Array, back: Array) -> Array:
    """Unlike a sum, fmin and fmax pass over a way that has no score."""
    return (np.fmin(forth, back) + np.fmax(forth, back)) / 2


def _by_test(plan: Plan, trials: Array) -> dict[str, Array]:
    trials = trials[np.argsort(plan.test[trials], kind="stable")]
    tests, starts = np.unique(plan.test[trials], return_index=True)
    return {
        plan.test_ids[n]: own for n, own in zip(tests, np.split(trials, starts[1:]), strict=False)
    }


def _model_key(group: Sequence[str]) -> str:
    several = xxhash.xxh3_64_hexdigest(" ".join(group).encode())
    return f"model-{group[0] if len(group) == 1 else several}"


def _test_key(owner: str, key: str) -> str:
    return f"test-{owner}-{key}"


def _of_gender(genders: Array, speakers: Array, gender: str) -> slice:
    """The whole cohort serves where the gender is unknown, or has too few speakers."""
    rows = np.flatnonzero(genders == gender)
    if gender not in GENDERS or len(np.unique(speakers[rows])) < FEWEST_OF_GENDER:
        return slice(None)
    return slice(rows[0], rows[-1] + 1)
