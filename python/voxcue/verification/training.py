"""The steps that train verification systems: NAP, its vectors, and impostors and cohorts.

Each takes several systems, as one job array, and gives each a subfolder of its output.
"""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from voxcue.arrays import Arrays
from voxcue.audio.recording import Recording
from voxcue.backends.base import Verifier
from voxcue.corpus.intake import read_labelled, set_name
from voxcue.engine.settings import SystemSettings
from voxcue.engine.tables import ConfTable
from voxcue.engine.workspace import Output, Workspace
from voxcue.kaldi.values import encode
from voxcue.verification.baseline import UNTRAINED, Baseline
from voxcue.verification.kaldi_files import (
    CompensatedVectors,
    Representations,
    index_of,
    load_matrices,
    save_matrices,
    write_indexed,
)
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.system import System
from voxcue.verification.trial_sets import TrialSet

log = logging.getLogger(__name__)

DESCRIPTION = "backend.json"
MOST_FOR_TRANSFORM = 4096
"""Dimensions, for a square matrix."""


@dataclass(frozen=True)
class Trained:
    """What later steps must know of a system, which is saved beside its model."""

    representation: str | Mapping[str, str]
    verify: ConfTable
    background: Mapping[str, Sequence[str]]
    """By set, the recordings that it learnt from."""

    @classmethod
    def load(cls, folder: Path) -> "Trained":
        return cls(**json.loads((folder / DESCRIPTION).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / DESCRIPTION).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")


def train_nap(
    workspace: Workspace,
    tables: Mapping[str, SystemSettings],
    data: Sequence[Path],
    vectors: Path,
    out: Path,
    dev: TrialSet | None = None,
) -> None:
    """`data` is the background, then its augmented copies. `dev` may find training of no use."""
    sets = {set_name(folder): read_labelled(folder) for folder in data}
    outputs = []
    for name, table in tables.items():
        system = System.of(name, table)
        own = dict(list(sets.items())[: None if table.augmented else 1])
        read, streams = Representations(vectors, list(own)), system.streams.values()
        inputs = [table.representation, table.verify, table.background, own, read.inputs(streams)]
        baseline = None
        if dev and type(system.verifier).untrained is not Verifier.untrained:
            on_dev = Representations(vectors, [dev.name])
            baseline = Baseline(dev.plan, dev.sides, dev.key(), on_dev)
            genders = [side.traits.get("gender") for side in dev.sides.values()]
            inputs += [repr(system), dev.inputs, on_dev.inputs(streams), genders]
            inputs.append(baseline.key.speakers)
        make = partial(_train_nap, system, table, own, read, baseline)
        outputs.append(Output(out / name, inputs, make))
    workspace.once_each("train_nap", outputs, accelerated=True)
    for name in tables:
        if (out / name / UNTRAINED).exists():
            log.info("%s is left untrained and unnormalised: dev shows no clear gain", name)


def apply_nap(
    workspace: Workspace,
    systems: Sequence[System],
    data: Sequence[Path],
    vectors: Path,
    nap: Path,
    out: Path,
) -> None:
    """Of the background, only what NAP learnt from is compensated: no more of it is ever used."""
    outputs = []
    for folder in data:
        name, ids = set_name(folder), [recording.id for recording in read_labelled(folder)]
        read = Representations(vectors, [name])
        for system in systems:
            model, home = nap / system.name, out / system.name / name
            keys = Trained.load(model).background.get(name, ids)
            inputs = [keys, read.inputs(system.streams.values()), model, str(home.resolve())]
            outputs.append(Output(home, inputs, partial(_apply, system, model, read, keys, home)))
    workspace.once_each("apply_nap", outputs, accelerated=True)


def train_backends(
    workspace: Workspace, systems: Sequence[System], data: Path, vectors: Path, nap: Path, out: Path
) -> None:
    recordings, outputs = read_labelled(data), []
    for system in systems:
        model, rows = nap / system.name, CompensatedVectors.of(vectors, system.name, set_name(data))
        if (model / UNTRAINED).exists():
            system = replace(system, normalisation=Normalisation("none"))
        sizes = [system.sizes, system.normalisation.kind != "none"]
        make = partial(_train_backend, system, recordings, rows, model)
        outputs.append(Output(out / system.name, [sizes, recordings, rows.inputs, model], make))
    workspace.once_each("train_backends", outputs, accelerated=True)


def _train_nap(
    system: System,
    table: SystemSettings,
    sets: Mapping[str, Sequence[Recording]],
    read: Representations,
    baseline: Baseline | None,
    folder: Path,
) -> None:
    recordings = [recording for own in sets.values() for recording in own]
    models, learnt = {}, set[str]()
    for owner in system.streams:
        models[owner], own = system.train_compensation(owner, recordings, read)
        learnt.update(recording.id for recording in own)
    if baseline:
        with TemporaryDirectory(dir=folder) as name:
            system.train(recordings, read, Path(name))
            if not baseline.is_beaten(system, Path(name)):
                models = {owner: system.verifier.untrained(own) for owner, own in models.items()}
                (folder / UNTRAINED).touch()
    for owner, model in models.items():
        save_matrices(folder / owner, model)
        _save_transform(folder, model)
    background = {name: [r.id for r in own if r.id in learnt] for name, own in sets.items()}
    Trained(table.representation, table.verify, background).save(folder)


def _save_transform(folder: Path, model: Arrays) -> None:
    """Where compensation is only centring and NAP, the matrix for Kaldi's transform-vec."""
    if model.keys() == {"centre", "length", "nap"} and len(model["centre"]) <= MOST_FOR_TRANSFORM:
        projection = np.eye(len(model["centre"])) - model["nap"].T @ model["nap"]
        affine = np.column_stack([projection, -projection @ model["centre"]]).astype(np.float32)
        (folder / "transform.mat").write_bytes(b"".join(encode(affine)))


def _apply(
    system: System, nap: Path, read: Representations, keys: Sequence[str], home: Path, folder: Path
) -> None:
    for owner in system.streams:
        batches = system.compensated(owner, load_matrices(nap / owner), read, set(keys))
        entries = (entry for batch in batches for entry in batch.items())
        write_indexed(index_of(folder, owner), entries, home)


def _train_backend(
    system: System,
    recordings: Sequence[Recording],
    vectors: CompensatedVectors,
    nap: Path,
    folder: Path,
) -> None:
    for owner in system.streams:
        own = system.background(owner, recordings)
        rows = vectors.of_keys(owner, {recording.id for recording in own})
        model = load_matrices(nap / owner)
        system.train_backend(model, system.usable(own, rows), rows, folder / owner)
    replace(Trained.load(nap), background={}).save(folder)
