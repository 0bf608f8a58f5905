"""A verification system: a back end, trained on the background, and its score normalisation."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays
from voxcue.audio.recording import Recording
from voxcue.backends.base import Verifier
from voxcue.engine.parts import instantiate
from voxcue.engine.settings import Settings
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Table
from voxcue.models.nap import inner_products
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.plan import Plan

Reader = Callable[[str], Iterable[Table]]
"""Gives a stream's values, a batch of recordings at a time."""

ANY = "any"
GENDERS = ("f", "m")
FEWEST_SPEAKERS = 2
FEWEST_IN_COHORT = 8
"""The spread of fewer speakers' scores is so unsure that dividing by it adds errors."""
FEWEST_OF_GENDER = 4
"""In a gender's own cohort."""


@dataclass(frozen=True)
class System:
    name: str
    verifier: Verifier
    normalisation: Normalisation
    streams: Mapping[str, str]
    """The representation for `ANY` gender, or one for each."""
    sizes: Mapping[str, int]
    symmetric: bool = False
    """Whether a pair of recordings is scored both ways round."""

    @classmethod
    def named(cls, name: str, settings: Settings) -> "System":
        table = settings.system[name]
        streams = table.representation
        return cls(
            name,
            instantiate(Verifier, table.verify),
            Normalisation(table.norm, table.top),
            {ANY: streams} if isinstance(streams, str) else streams,
            {"background": table.background, "impostors": table.impostors, "cohort": table.cohort},
            table.symmetric,
        )

    def train(self, recordings: Sequence[Recording], read: Reader, folder: Path) -> None:
        for gender, stream in self.streams.items():
            own = [r for r in recordings if gender in (ANY, r.labels.get("gender"))]
            own = [own[row] for row in _evenly(own, np.ones(len(own)), self.sizes["background"])]
            values = _gather(read(stream), {recording.id for recording in own})
            own = [recording for recording in own if recording.id in values]
            self._train_one([values[r.id] for r in own], own, folder / gender)

    def _train_one(self, values: list[Any], recordings: list[Recording], folder: Path) -> None:
        names, speakers = np.unique([r.speaker for r in recordings], return_inverse=True)
        if len(names) < FEWEST_SPEAKERS:
            raise VoxcueError(
                f"{self.name} needs usable recordings of {FEWEST_SPEAKERS} training speakers or "
                f"more, and has {len(names)}: add speakers, or leave it out with --systems"
            )
        model = dict(self.verifier.train(values, recordings))

        def prepared(rows: Array) -> Array:
            return self.verifier.prepare(model, [values[row] for row in rows])

        # Augmented copies teach what channels do, but only real sides resemble the tests.
        is_real = np.array([not recording.effect for recording in recordings])
        in_cohort = is_real & (self.normalisation.kind != "none")
        has_impostors = type(self.verifier).fit_impostors is not Verifier.fit_impostors
        if has_impostors:
            # Scores of an SVM's own negatives would say nothing about unseen impostors.
            in_cohort &= speakers % 3 == 0
        in_cohort &= len(set(speakers[in_cohort])) >= FEWEST_IN_COHORT
        if has_impostors:
            rows = _evenly(recordings, is_real & ~in_cohort, self.sizes["impostors"])
            model |= self.verifier.fit_impostors(prepared(rows))
        save_arrays(folder / "model", model)

        if in_cohort.any():
            rows = _evenly(recordings, in_cohort, self.sizes["cohort"])
            genders = np.array([recordings[row].labels.get("gender", "") for row in rows])
            rows, genders = rows[np.argsort(genders, kind="stable")], np.sort(genders)
            vectors = prepared(rows)
            models = self.verifier.enrol(model, vectors, [[row] for row in range(len(rows))])
            probes = self.verifier.probe(model, vectors)
            cohort = {"models": models, "probes": probes, "scores": inner_products(models, probes)}
            save_arrays(
                folder / "cohort", {**cohort, "speakers": speakers[rows], "genders": genders}
            )

    def score(self, folder: Path, plan: Plan, genders: Sequence[str], read: Reader) -> Array:
        """A score per trial, given each model's gender. NaN where a side has nothing to go on."""
        scores = np.full(len(plan), np.nan, np.float32)
        for owner, stream in self.streams.items():
            groups = {
                index: group
                for index, group in enumerate(plan.groups)
                if owner in (ANY, genders[index])
            }
            values = _gather(read(stream), {key for group in groups.values() for key in group})
            if values:
                models = _Models(self, folder / owner, groups, genders, values)
                _fill(scores, plan, models, read(stream))
        return scores


class _Models:
    """Enrolled speakers, each with the cohort of their gender."""

    def __init__(
        self,
        system: System,
        folder: Path,
        groups: Mapping[int, Sequence[str]],
        genders: Sequence[str],
        values: Table,
    ) -> None:
        self.verifier, self.normalisation = system.verifier, system.normalisation
        self.model, cohort = load_arrays(folder / "model"), load_arrays(folder / "cohort")
        row_of = {key: row for row, key in enumerate(values)}
        rows = {i: [row_of[key] for key in group if key in row_of] for i, group in groups.items()}
        self.indices = [index for index in rows if rows[index]]
        prepared = self.verifier.prepare(self.model, list(values.values()))
        self.matrix = self.verifier.enrol(self.model, prepared, [rows[i] for i in self.indices])

        own_genders = np.array([genders[index] for index in self.indices])
        self.cohorts = []
        for gender in np.unique(own_genders) if cohort else ():
            members, own = own_genders == gender, _of_gender(cohort, gender)
            inner = self.normalisation.of_cohort(own["scores"], own["speakers"])
            on_cohort = inner_products(self.matrix[members], own["probes"])
            statistics = self.normalisation.of_models(on_cohort, inner)
            self.cohorts.append((members, own["models"], inner, statistics))

    def scores(self, values: Sequence[Any]) -> Array:
        """Models by tests."""
        probes = self.verifier.probe(self.model, self.verifier.prepare(self.model, values))
        scores = inner_products(self.matrix, probes)
        for members, cohort_models, inner, of_models in self.cohorts:
            of_tests = self.normalisation.of_tests(inner_products(probes, cohort_models), inner)
            scores[members] = self.normalisation.apply(scores[members], of_models, of_tests)
        return scores


def _fill(scores: Array, plan: Plan, models: _Models, batches: Iterable[Table]) -> None:
    model_rows = np.full(len(plan.groups), -1)
    model_rows[models.indices] = np.arange(len(models.indices))
    trials = np.flatnonzero(model_rows[plan.enrol] >= 0)
    trials = trials[np.argsort(plan.test[trials], kind="stable")]
    bounds = np.searchsorted(plan.test[trials], np.arange(1, len(plan.test_ids)))
    trials_of = dict(zip(plan.test_ids, np.split(trials, bounds), strict=True))
    for batch in batches:
        if keys := [key for key in batch if len(trials_of.get(key, ()))]:
            for key, column in zip(keys, models.scores([batch[k] for k in keys]).T, strict=True):
                scores[trials_of[key]] = column[model_rows[plan.enrol[trials_of[key]]]]


def _gather(batches: Iterable[Table], keys: set[str]) -> dict[str, Any]:
    found = {key: batch[key] for batch in batches for key in batch if key in keys}
    return {key: found[key] for key in sorted(found)}


def _of_gender(cohort: Arrays, gender: str) -> Arrays:
    """The whole cohort serves where the gender is unknown, or has too few speakers."""
    rows = np.flatnonzero(cohort["genders"] == gender)
    if gender not in GENDERS or len(np.unique(cohort["speakers"][rows])) < FEWEST_OF_GENDER:
        return cohort
    span = slice(rows[0], rows[-1] + 1)
    own = {name: array[span] for name, array in cohort.items()}
    return {**own, "scores": own["scores"][:, span]}


def _shuffled(text: str) -> int:
    return zlib.crc32(text.encode())


def _evenly(recordings: Sequence[Recording], allowed: Array, most: int) -> Array:
    """Rows of a sample that has every speaker's first recording before anyone's second.

    A recording's augmented copies follow it, since channels are learnt from their differences.
    """

    def order(row: int) -> tuple[int, bool, int]:
        recording = recordings[row]
        return _shuffled(recording.original), bool(recording.effect), _shuffled(recording.id)

    seen: Counter[str] = Counter()
    turns = {}
    for row in sorted(np.flatnonzero(allowed).tolist(), key=order):
        seen[recordings[row].speaker] += 1
        turns[row] = seen[recordings[row].speaker]
    return np.sort(sorted(turns, key=turns.__getitem__)[:most])
