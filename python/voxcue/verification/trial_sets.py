"""A data directory with its trial lists."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.combination.categories import Categories
from voxcue.combination.trials import ScoredTrials
from voxcue.corpus.intake import read_labelled, set_name
from voxcue.corpus.trials import Trials, read_enrolments, read_trials, resolve_enrolments
from voxcue.errors import VoxcueError
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, as_labelled

SIDES_FILE = "sides.json"


@dataclass
class TrialSet:
    data: Path
    described: Path | None = None
    """The folder in which the detectors' findings lie, by set. Without it, labels are trusted."""

    @property
    def name(self) -> str:
        return set_name(self.data)

    @cached_property
    def paths(self) -> dict[str, Path]:
        """By name: DATA/trials and DATA/*.trials, or else trials/NAME-*.trials beside DATA."""
        own = {path.stem: path for path in sorted(self.data.glob("*.trials"))}
        if (self.data / "trials").is_file():
            own[self.name] = self.data / "trials"
        beside = sorted((self.data.parent / "trials").glob(f"{self.name}-*.trials"))
        return own or {path.stem: path for path in beside}

    @cached_property
    def recordings(self) -> list[Recording]:
        return read_labelled(self.data)

    @cached_property
    def trials(self) -> dict[str, Trials]:
        if not self.paths:
            raise VoxcueError(f"{self.data} has no trial list: put one at {self.data / 'trials'}")
        return {name: read_trials(path) for name, path in self.paths.items()}

    @cached_property
    def plan(self) -> Plan:
        """All lists, one after another."""
        plans = []
        for name, trials in self.trials.items():
            listed = self.paths[name].with_suffix(".enroll")
            enrolments = read_enrolments(listed) if listed.exists() else None
            groups = resolve_enrolments(trials, self.recordings, enrolments, self.paths[name])
            plans.append(Plan.of(trials, groups))
        return Plan.joined(plans)

    @cached_property
    def sides(self) -> Mapping[str, Side]:
        if self.described is None:
            return {recording.id: as_labelled(recording) for recording in self.recordings}
        plain = json.loads((self.described / self.name / SIDES_FILE).read_bytes())
        return {key: Side(**side) for key, side in plain.items()}

    @property
    def inputs(self) -> object:
        return [[name, path, path.with_suffix(".enroll")] for name, path in self.paths.items()]

    def by_list(self, values: Array) -> dict[str, Array]:
        ends = np.cumsum([len(trials) for trials in self.trials.values()])
        return dict(zip(self.trials, np.split(values, ends[:-1]), strict=True))

    def key(self) -> ScoredTrials:
        """The labels and speakers, as yet without scores. A list without labels has no targets."""
        labels = [
            np.zeros(len(trials), bool) if trials.is_target is None else trials.is_target
            for trials in self.trials.values()
        ]
        return ScoredTrials(
            {}, np.concatenate(labels), Categories.none(len(self.plan)), self._speakers()
        )

    def _speakers(self) -> Array:
        speaker = {r.id: r.speaker for r in self.recordings}
        firsts = [group[0] for group in self.plan.whole_groups()]
        names = [speaker[key] for key in (*firsts, *self.plan.test_ids)]
        places = {name: place for place, name in enumerate(sorted(set(names)))}
        numbers = np.array([places[name] for name in names], np.int32)
        models, tests = np.split(numbers, [len(firsts)])
        return np.column_stack([models[self.plan.enrol], tests[self.plan.test]])
