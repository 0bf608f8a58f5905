"""Verification in a work folder: where its steps' outputs lie, and what it is run on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector
from voxcue.engine.code import code_of
from voxcue.engine.pieces import pieces_of
from voxcue.engine.settings import part_of
from voxcue.engine.shards import read_part
from voxcue.engine.workspace import Output, Workspace
from voxcue.verification.backgrounds import backgrounds
from voxcue.verification.scorer import Scorer
from voxcue.verification.scoring import normalise, score
from voxcue.verification.sides import TRAITS, Describer
from voxcue.verification.system import System
from voxcue.verification.training import Trained, apply_nap, train_backends, train_nap
from voxcue.verification.trial_sets import SIDES_FILE, TrialSet

HOME = Path("exp/verification")
SIDES, NAP, VECTORS, SYSTEMS, RAW, NORMALISED, FUSION, ANALYSIS = (
    HOME / name
    for name in ("sides", "nap", "vectors", "systems", "raw", "normalised", "fusion", "analysis")
)
BACKGROUND = ("train", "train_augmented")
SPLITS = ("dev", "eval")


def detector_folder(task: str) -> Path:
    return Path("exp/tasks") / task / "model"


def tested_sets(names: Sequence[str] = SPLITS) -> list[TrialSet]:
    """Without dev lists, nothing can be calibrated, and nothing is verified."""
    sets = [TrialSet(Path("data", name), SIDES) for name in names]
    return [each for each in sets if each.paths] if sets[0].paths else []


def verification_systems(workspace: Workspace) -> list[str]:
    """Those that are switched on, and whose models and archives are there."""
    settings = workspace.settings
    return [
        name
        for name in settings.systems
        if settings.system[name].verify and workspace.can_make(settings.representations(name))
    ]


def represent(
    workspace: Workspace, systems: Sequence[str], sets: Sequence[str], only: Sequence[str] = ()
) -> None:
    """Bring systems' streams up to date, or those of `only` that they stand on."""
    settings, wanted = workspace.settings, {}
    for system in systems:
        streams = settings.representations(system)
        wanted[system] = [s for s in settings.upstream(streams) if s in only] if only else streams
    if not (systems := [system for system in systems if wanted[system]]):
        return
    for system, rows in rows_used(workspace, systems, sets).items():
        with_copies = settings.system[system].augmented
        own = [name for name in sets if with_copies or not name.endswith("_augmented")]
        workspace.extract(wanted[system], own, rows)


def rows_used(
    workspace: Workspace, systems: Sequence[str], sets: Sequence[str]
) -> dict[str, set[str]]:
    """The ids that each system reads: its background, and all of any other set."""
    training = {name: workspace.recordings(name) for name in BACKGROUND if name in sets}
    tested = {r.id for name in sets if name not in training for r in workspace.recordings(name)}
    tables = {system: workspace.settings.system[system] for system in systems}
    return {
        system: tested | {r.id for recordings in own.values() for r in recordings}
        for system, own in backgrounds(tables, training).items()
    }


def verify(workspace: Workspace, names: Sequence[str], sets: Sequence[TrialSet]) -> None:
    """What run.sh's steps do for these systems, from their streams to their normalised scores."""
    background = list(filter(workspace.has, BACKGROUND))
    represent(workspace, names, [*background, *(each.name for each in sets)])
    tables = {name: workspace.settings.system[name] for name in names}
    data, streams = [Path("data", name) for name in background], Path("exp/streams")
    train_nap(workspace, tables, data, streams, NAP, sets[0])
    systems = [System.of(name, Trained.load(NAP / name).applied(tables[name])) for name in names]
    scorers = [Scorer(system, SYSTEMS / system.name) for system in systems]
    apply_nap(workspace, systems, [data[0], *(each.data for each in sets)], streams, NAP, VECTORS)
    train_backends(workspace, systems, data[0], VECTORS, NAP, SYSTEMS)
    score(workspace, scorers, sets, VECTORS, RAW)
    normalise(workspace, scorers, sets, RAW, NORMALISED)


def describe_sides(workspace: Workspace, sets: Sequence[str], out: Path) -> None:
    """What the trained detectors make of each recording, and its conditions."""
    folders = {t: detector_folder(t) for t in TRAITS if detector_folder(t).exists()}
    options = workspace.settings.side_information
    detectors = {t: Detector.load(f).without(options.without) for t, f in folders.items()}
    conditions = workspace.settings.conditions(verification_systems(workspace))
    conditions = [stream for stream in conditions if workspace.can_make([stream])]
    describer = Describer(detectors, conditions, options.given)
    streams = describer.streams
    code = code_of([system.classifier for each in detectors.values() for system in each.systems])
    workspace.extract(streams, sets)
    outputs = []
    for name in sets:
        recordings = workspace.recordings(name)
        shards = {stream: workspace.shard_folders(stream, name) for stream in streams}
        make = partial(_describe, recordings, describer, shards)
        outputs.append(Output(out / name, [recordings, folders, code, options.given, shards], make))
    workspace.once_each("sides", outputs)


def _describe(
    recordings: Sequence[Recording],
    describer: Describer,
    shards: Mapping[str, Sequence[Path]],
    folder: Path,
) -> None:
    sides: dict[str, object] = {}
    for index, piece in enumerate(pieces_of(recordings)):
        tables = {stream: read_part(own[index], part_of(stream)) for stream, own in shards.items()}
        sides |= {k: asdict(s) for k, s in describer.describe(piece.recordings, tables).items()}
    (folder / SIDES_FILE).write_text(json.dumps(sides, indent=1), encoding="utf-8")
