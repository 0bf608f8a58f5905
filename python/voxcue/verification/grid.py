"""Every speaker against every test. All that a scorer needs of one side is worked out once.

A side's `parts` are named arrays, which speaker stores keep:

model.GENDER        the speaker's row, where GENDER is theirs, or empty if it is unknown
z.GENDER            its mean and spread on the cohort
probe.OWNER         a single recording's row as a test
t.GENDER            its mean and spread under the cohort that serves models of that gender
"""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.models.nap import inner_products
from voxcue.verification.cohort import GENDERS, Part
from voxcue.verification.scorer import Scorer, mean_of_both
from voxcue.verification.stored import load_expanded
from voxcue.verification.system import Reader, gathered

Parts = dict[str, Array]
UNKNOWN = ""


class Grid:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.system = scorer, scorer.system
        self._norm = scorer.system.normalisation
        self._owners = {
            gender: scorer.owner(gender)
            for gender in (*GENDERS, UNKNOWN)
            if scorer.owner(gender) in self.system.streams
        }

    @cached_property
    def models(self) -> dict[str, Arrays]:
        """What the back end learnt, by owner."""
        return {o: load_expanded(self.scorer.folder / o / "model") for o in self.system.streams}

    @cached_property
    def _cohorts(self) -> dict[str, Arrays]:
        return {o: load_expanded(self.scorer.folder / o / "cohort") for o in self.system.streams}

    def compensated(self, read: Reader, keys: Set[str]) -> dict[str, Parts]:
        """Each recording's vectors, by owner."""
        vectors: dict[str, Parts] = {key: {} for key in keys}
        for owner, model in self.models.items():
            for key, vector in gathered(self.system.compensated(owner, model, read, keys)).items():
                vectors[key][owner] = np.asarray(vector, np.float32)
        return vectors

    def parts(self, speakers: Sequence[Sequence[Arrays]], genders: Sequence[str]) -> list[Parts]:
        """From each speaker's recordings, which are compensated vectors by owner."""
        parts: list[Parts] = [{} for _ in speakers]
        genders = [gender if gender in GENDERS else UNKNOWN for gender in genders]
        for gender, owner in self._owners.items():
            vectors = {
                n: own
                for n, recordings in enumerate(speakers)
                if genders[n] == gender and (own := [r[owner] for r in recordings if owner in r])
            }
            _spread(self._as_models(gender, list(vectors.values())), [parts[n] for n in vectors])
        for owner in self.system.streams:
            single = [n for n, own in enumerate(speakers) if len(own) == 1 and owner in own[0]]
            tests = self._as_tests(owner, [speakers[n][0][owner] for n in single])
            _spread(tests, [parts[n] for n in single])
        return parts

    def scores(self, speakers: Sequence[Arrays], tests: Sequence[Arrays]) -> Array:
        """A row per speaker, from both sides' parts; NaN where one has nothing to go on."""
        forth = self._one_way(speakers, tests)
        if not self.system.symmetric:
            return forth
        return mean_of_both(forth, self._one_way(tests, speakers).T)

    def _as_models(self, gender: str, speakers: Sequence[Sequence[Array]]) -> Arrays:
        if not speakers:
            return {}
        owner, ends = self._owners[gender], np.cumsum([len(own) for own in speakers])
        groups = [range(end - len(own), end) for own, end in zip(speakers, ends, strict=True)]
        vectors = np.stack([vector for own in speakers for vector in own])
        rows = self.system.verifier.enrol(self.models[owner], vectors, groups)
        found = {f"model.{gender}": rows}
        if cohort := self._cohorts[owner]:
            span, inner = Part.of(cohort, gender, self._norm)
            on_cohort = inner_products(rows, cohort["probes"][span])
            found[f"z.{gender}"] = self._norm.of_models(on_cohort, inner).T
        return found

    def _as_tests(self, owner: str, vectors: Sequence[Array]) -> Arrays:
        if not vectors:
            return {}
        rows = self.system.verifier.probe(self.models[owner], np.stack(vectors))
        found = {f"probe.{owner}": rows}
        if cohort := self._cohorts[owner]:
            by_cohort = inner_products(rows, cohort["models"])
            for gender in (gender for gender, own in self._owners.items() if own == owner):
                span, inner = Part.of(cohort, gender, self._norm)
                found[f"t.{gender}"] = self._norm.of_tests(by_cohort[:, span], inner).T
        return found

    def _one_way(self, models: Sequence[Arrays], tests: Sequence[Arrays]) -> Array:
        scores = np.full((len(models), len(tests)), np.nan, np.float32)
        for gender, owner in self._owners.items():
            rows, of_models = _stacked(models, f"model.{gender}")
            columns, of_tests = _stacked(tests if rows else [], f"probe.{owner}")
            if not columns:
                continue
            found = inner_products(of_models, of_tests)
            if f"z.{gender}" in models[rows[0]]:
                z, t = _stacked(models, f"z.{gender}")[1], _stacked(tests, f"t.{gender}")[1]
                found = self._norm.apply(found, z.T[:, :, None], t.T)
            scores[np.ix_(rows, columns)] = found
        return scores


def _spread(arrays: Arrays, sides: Sequence[Parts]) -> None:
    """Give each side its row of each array."""
    for name, rows in arrays.items():
        for side, row in zip(sides, np.asarray(rows, np.float32), strict=True):
            side[name] = row


def _stacked(sides: Sequence[Mapping[str, Array]], name: str) -> tuple[list[int], Array]:
    """Which sides have this part, and its rows."""
    places = [n for n, side in enumerate(sides) if name in side]
    return places, np.array([sides[n][name] for n in places])
