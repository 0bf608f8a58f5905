"""The one way from compensated vectors to normalised scores, for the steps and for packs.

Each recording is compensated once. A block of models then reads only the tests of its own trials.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays
from voxcue.kaldi.archives import write_entries
from voxcue.kaldi.index import Index
from voxcue.models.nap import inner_products
from voxcue.verification.cohort import Normaliser, Part
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, model_genders
from voxcue.verification.stored import load_expanded
from voxcue.verification.system import ANY, Reader, System

NUMBERS_AT_ONCE = 1 << 23
DENSE = 40
"""A matrix product gives about so many scores in the time of one that is worked out alone."""


class Compensated(NamedTuple):
    """An owner's vectors, in memory or on disk."""

    rows: Mapping[str, int]
    take: Callable[[Array], Array]

    def found(self, keys: Sequence[str]) -> Array:
        """Their rows, or -1."""
        return np.array([self.rows.get(key, -1) for key in keys], np.int64)


Vectors = Callable[[str], Compensated]
"""By owner."""


class RawScores(NamedTuple):
    trials: Array
    """NaN where a side has nothing to go on."""
    on_cohort: Arrays
    """By owner, a row per model."""


@dataclass(frozen=True)
class Scorer:
    system: System
    folder: Path
    """Where it was trained."""

    def scores(self, plan: Plan, sides: Mapping[str, Side], read: Reader) -> Array:
        """All of the steps, from the system's representation."""
        vectors, keys = {}, set(plan.recording_ids)
        with TemporaryDirectory(prefix="voxcue.") as scratch:
            for owner in self.system.streams:
                model, path = load_arrays(self.folder / owner / "model"), Path(scratch, owner)
                batches = self.system.compensated(owner, model, read, keys)
                index = Index.of(path, write_entries(path, (e for b in batches for e in b.items())))
                vectors[owner] = Compensated(index.rows, index.take)
            return self.scores_of(plan, sides, vectors.__getitem__)

    def scores_of(self, plan: Plan, sides: Mapping[str, Side], vectors: Vectors) -> Array:
        directed = self.directed(plan)
        genders = model_genders(directed, sides)
        normaliser, scores = self.normaliser(genders), np.empty(len(directed), np.float32)
        of_models = []
        for trials, models, block in directed.blocks():
            scores[trials], on_cohort = self.raw(block, genders[models], vectors)
            of_models.append(normaliser.of_models(on_cohort, genders[models]))
        of_tests = [normaliser.of_tests(self.by_cohort(b, vectors)) for b in directed.test_blocks()]
        return mean_of_ways(normaliser.apply(scores, directed, genders, of_models, of_tests), plan)

    def directed(self, plan: Plan) -> Plan:
        """If symmetric, the trials that enrol one recording follow again, with sides swapped."""
        if not (self.system.symmetric and (pairs := one_against_one(plan)).any()):
            return plan
        tests, enrol = np.unique(plan.test[pairs], return_inverse=True)
        models, test = np.unique(plan.enrol[pairs], return_inverse=True)
        groups, ids = [(plan.test_ids[t],) for t in tests], [plan.groups[m][0] for m in models]
        return Plan.joined([plan, Plan(groups, ids, enrol, test)])

    def raw(self, plan: Plan, genders: Sequence[str], vectors: Vectors) -> RawScores:
        """Of one block. `genders` are the models'."""
        scores, on_cohort = np.full(len(plan), np.nan, np.float32), {}
        for owner in self.system.streams:
            model, cohort = (load_expanded(self.folder / owner / n) for n in ("model", "cohort"))
            groups = [
                g if owner in (ANY, own) else ()
                for g, own in zip(plan.groups, genders, strict=True)
            ]
            enrolled, models = self._enrolled(model, groups, vectors(owner))
            if cohort:
                on_cohort[owner] = np.zeros((len(groups), len(cohort["probes"])), np.float32)
            if not enrolled.any():
                continue
            if cohort:
                on_cohort[owner][enrolled] = inner_products(models, cohort["probes"])
            tests = vectors(owner).found(plan.test_ids)[plan.test]
            own = np.flatnonzero(enrolled[plan.enrol] & (tests >= 0))
            rows = (enrolled.cumsum() - 1)[plan.enrol[own]]
            scores[own] = self._paired(model, models, rows, tests[own], vectors(owner))
        return RawScores(scores, on_cohort)

    def by_cohort(self, test_ids: Sequence[str], vectors: Vectors) -> Arrays:
        """By owner, each test's scores by the cohort's models."""
        found = {}
        for owner in self.system.streams:
            if cohort := load_expanded(self.folder / owner / "cohort"):
                model, rows = (
                    load_expanded(self.folder / owner / "model"),
                    vectors(owner).found(test_ids),
                )
                found[owner] = np.zeros((len(rows), len(cohort["models"])), np.float32)
                for own in _batches(np.flatnonzero(rows >= 0), cohort["models"].shape[1]):
                    probes = self.system.verifier.probe(model, vectors(owner).take(rows[own]))
                    found[owner][own] = inner_products(probes, cohort["models"])
        return found

    def normaliser(self, genders: Sequence[str]) -> Normaliser:
        """Each model has the cohort of its gender."""
        norm, parts = self.system.normalisation, {}
        for gender in set(genders) if norm.kind != "none" else ():
            if cohort := load_arrays(self.folder / self.owner(gender) / "cohort"):
                parts[gender] = self.owner(gender), Part.of(cohort, gender, norm)
        return Normaliser(norm, parts)

    def owner(self, gender: str) -> str:
        """Whose representation a model of this gender is scored in."""
        return ANY if ANY in self.system.streams else gender

    def _enrolled(
        self, model: Arrays, groups: Sequence[Sequence[str]], vectors: Compensated
    ) -> tuple[Array, Array]:
        """Which groups have any vector, and a row for each of those."""
        keys = sorted({key for group in groups for key in group if key in vectors.rows})
        places = {key: place for place, key in enumerate(keys)}
        own = [[places[key] for key in group if key in places] for group in groups]
        enrolled = np.array([bool(each) for each in own])
        if not keys:
            return enrolled, np.zeros((0, 0))
        prepared = vectors.take(vectors.found(keys))
        return enrolled, self.system.verifier.enrol(model, prepared, list(filter(None, own)))

    def _paired(
        self, model: Arrays, models: Array, enrol: Array, test: Array, vectors: Compensated
    ) -> Array:
        """The scores of these rows of `models` against those of `vectors`."""
        scores, order = np.empty(len(enrol), np.float32), np.argsort(test, kind="stable")
        ordered, width = test[order], models.shape[1]
        for rows in _batches(np.unique(ordered), width):
            probes = self.system.verifier.probe(model, vectors.take(rows))
            trials = order[slice(*np.searchsorted(ordered, [rows[0], rows[-1] + 1]))]
            if len(trials) * DENSE > len(models) * len(rows):
                columns = np.searchsorted(rows, test[trials])
                scores[trials] = inner_products(models, probes)[enrol[trials], columns]
                continue
            for own in _batches(trials, width):
                scores[own] = np.vecdot(
                    models[enrol[own]], probes[np.searchsorted(rows, test[own])]
                )
        return scores


def _batches(rows: Array, width: int) -> Iterator[Array]:
    """Narrow rows then fit the processor's cache, and wide ones the memory."""
    size = int(np.clip(NUMBERS_AT_ONCE // width, 1, 1000))
    return (rows[first : first + size] for first in range(0, len(rows), size))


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
