"""Trains each verification system and scores the trial lists, as job arrays."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.backends.base import Verifier
from voxcue.classification.detector import Detector
from voxcue.combination.categories import Categories
from voxcue.combination.trials import ScoredTrials
from voxcue.corpus.trials import Trials, read_enrolments, read_trials, resolve_enrolments
from voxcue.engine.code import code_of
from voxcue.engine.pipeline import split
from voxcue.engine.settings import part_of
from voxcue.engine.shards import read_part
from voxcue.engine.workspace import Output, Workspace
from voxcue.kaldi.archives import Table
from voxcue.verification.baseline import Baseline
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Block, score_trials
from voxcue.verification.sides import SPEECH, TRAITS, Side, describe
from voxcue.verification.system import System

HOME = Path("exp/verification")
FUSION, ANALYSIS = HOME / "fusion", HOME / "analysis"
SPLITS = ("dev", "eval")


def system_folder(system: str) -> Path:
    return HOME / "systems" / system / "model"


def detector_folder(task: str) -> Path:
    return Path("exp/tasks") / task / "model"


def verification_systems(workspace: Workspace) -> list[str]:
    """Those that are switched on, and whose models and archives are there."""
    settings = workspace.settings
    return [
        name
        for name in (settings.systems if TrialSet(workspace, "dev").paths else [])
        if settings.system[name].verify and workspace.can_make(settings.representations(name))
    ]


def background_sets(workspace: Workspace, system: str) -> list[str]:
    with_copies = workspace.settings.system[system].augmented and workspace.has("train_augmented")
    return ["train", "train_augmented"] if with_copies else ["train"]


@dataclass(frozen=True)
class StoredStreams:
    """A `Reader` of the work folder's shards."""

    folders: Mapping[str, Sequence[Path]]

    @classmethod
    def of(
        cls, workspace: Workspace, streams: Sequence[str], sets: Sequence[str]
    ) -> "StoredStreams":
        workspace.extract(streams, sets)
        return cls({s: [f for n in sets for f in workspace.shard_folders(s, n)] for s in streams})

    def __call__(self, stream: str) -> Iterator[Table]:
        return (read_part(folder, part_of(stream)) for folder in self.folders[stream])

    def shard(self, index: int) -> dict[str, Table]:
        return {s: read_part(folders[index], part_of(s)) for s, folders in self.folders.items()}


def train_systems(workspace: Workspace, names: Sequence[str]) -> None:
    outputs, dev = [], TrialSet(workspace, "dev")
    for name in names:
        system, sets = System.named(name, workspace.settings), background_sets(workspace, name)
        recordings = [recording for each in sets for recording in workspace.recordings(each)]
        read = StoredStreams.of(workspace, list(system.streams.values()), sets)
        inputs: list[object] = [repr(system), recordings, read.folders]
        baseline = None
        if type(system.verifier).untrained is not Verifier.untrained:
            on_dev = StoredStreams.of(workspace, list(system.streams.values()), ["dev"])
            baseline = Baseline(dev.plan, dev.sides(["gender"]), dev.key(), on_dev)
            inputs += [dev.inputs, on_dev.folders, repr(baseline.sides), baseline.key.speakers]
        make = partial(_train, system, recordings, read, baseline)
        outputs.append(Output(system_folder(name), inputs, make))
    workspace.once_each("train_systems", outputs, accelerated=True)


@dataclass
class TrialSet:
    """The trial lists of dev, or of eval."""

    workspace: Workspace
    name: str

    @cached_property
    def paths(self) -> list[Path]:
        return sorted(Path("data/trials").glob(f"{self.name}-*.trials"))

    @cached_property
    def trials(self) -> dict[str, Trials]:
        return {path.stem: read_trials(path) for path in self.paths}

    @cached_property
    def plan(self) -> Plan:
        """All lists, one after another."""
        plans, recordings = [], self.workspace.recordings(self.name)
        for path, trials in zip(self.paths, self.trials.values(), strict=True):
            listed = path.with_suffix(".enroll")
            enrolments = read_enrolments(listed) if listed.exists() else None
            plans.append(Plan.of(trials, resolve_enrolments(trials, recordings, enrolments, path)))
        return Plan.joined(plans)

    @property
    def inputs(self) -> object:
        return [[path.name, path, path.with_suffix(".enroll")] for path in self.paths]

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
        speaker = {r.id: r.speaker for r in self.workspace.recordings(self.name)}
        firsts = [group[0] for group in self.plan.whole_groups()]
        names = [speaker[key] for key in (*firsts, *self.plan.test_ids)]
        numbers = np.unique(names, return_inverse=True)[1].astype(np.int32)
        models, tests = np.split(numbers, [len(firsts)])
        return np.column_stack([models[self.plan.enrol], tests[self.plan.test]])

    def sides(self, traits: Sequence[str] = TRAITS) -> dict[str, Side]:
        """What the trained detectors make of each recording."""
        folders = {t: detector_folder(t) for t in traits if detector_folder(t).exists()}
        options = self.workspace.settings.side_information
        detectors = {t: Detector.load(f).without(options.without) for t, f in folders.items()}
        streams = [stream for detector in detectors.values() for stream in detector.streams]
        read = StoredStreams.of(self.workspace, [SPEECH, *streams], [self.name])
        recordings = self.workspace.recordings(self.name)
        folder = HOME / "sides" / f"{self.name}.{'+'.join(traits)}"
        make = partial(_describe, recordings, detectors, options.given, read)
        code = code_of([s.classifier for each in detectors.values() for s in each.systems])
        output = Output(folder, [recordings, folders, code, options.given, read.folders], make)
        self.workspace.once_each("sides", [output])
        plain = json.loads((folder / "sides.json").read_text(encoding="utf-8"))
        return {key: Side(**side) for key, side in plain.items()}

    def raw_scores(self, names: Sequence[str]) -> dict[str, Array]:
        """Each system's normalised scores for `plan`."""
        systems = {system_folder(n): System.named(n, self.workspace.settings) for n in names}
        return score_trials(systems, self.plan, self.sides(["gender"]), self._as_jobs)

    def _as_jobs(self, blocks: Sequence[Block]) -> Iterator[Array]:
        outputs = []
        for block in blocks:
            system, folder = block.system, block.folder.with_name(f"{self.name}.{block.number}")
            read = StoredStreams.of(self.workspace, list(system.streams.values()), [self.name])
            made_from = [repr(system), block.folder, read.folders, block.genders, block.plan.groups]
            outputs.append(Output(folder, [made_from, self.inputs], partial(_score, block, read)))
        self.workspace.once_each(f"score_{self.name}", outputs, accelerated=True)
        return (np.load(output.folder / "scores.npy") for output in outputs)


def _train(
    system: System,
    recordings: Sequence[Recording],
    read: StoredStreams,
    baseline: Baseline | None,
    folder: Path,
) -> None:
    system.train(recordings, read, folder)
    if baseline:
        baseline.choose(system, folder)


def _describe(
    recordings: Sequence[Recording],
    detectors: Mapping[str, Detector],
    given: Sequence[str],
    read: StoredStreams,
    folder: Path,
) -> None:
    sides = {
        key: asdict(side)
        for index, shard in enumerate(split(recordings))
        for key, side in describe(shard, detectors, read.shard(index), given).items()
    }
    (folder / "sides.json").write_text(json.dumps(sides, indent=1), encoding="utf-8")


def _score(block: Block, read: StoredStreams, folder: Path) -> None:
    np.save(folder / "scores.npy", block.score(read))
