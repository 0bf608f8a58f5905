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
from voxcue.corpus.intake import read_labelled, set_name
from voxcue.engine.settings import SystemSettings
from voxcue.engine.tables import ConfTable
from voxcue.engine.workspace import Output, Workspace
from voxcue.kaldi.values import encode
from voxcue.verification.backgrounds import backgrounds
from voxcue.verification.choice import Dev, candidates, has_choice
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
    is_trained: bool = True
    """Unless dev showed no gain from that."""
    is_normalised: bool = True
    """Likewise."""

    @classmethod
    def load(cls, folder: Path) -> Trained:
        return cls(**json.loads((folder / DESCRIPTION).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / DESCRIPTION).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    def applied(self, table: SystemSettings) -> SystemSettings:
        """The conf's table, with the back end that was trained."""
        return replace(table, representation=self.representation, verify=self.verify, rival={})


def mention_choice(name: str, table: SystemSettings, folder: Path) -> None:
    if not (trained := Trained.load(folder)).is_trained:
        log.info("%s is left untrained and unnormalised: dev shows no clear gain", name)
    elif trained.verify["backend"] != table.verify["backend"]:
        how = str(trained.verify["backend"]) + ("" if trained.is_normalised else ", unnormalised")
        log.info("%s is scored by %s, which is clearly better on dev", name, how)


def train_nap(
    workspace: Workspace,
    tables: Mapping[str, SystemSettings],
    data: Sequence[Path],
    vectors: Path,
    out: Path,
    dev: TrialSet | None = None,
) -> None:
    """`data` is the background, then its augmented copies. `dev` chooses among back ends."""
    sets = {set_name(folder): read_labelled(folder) for folder in data}
    outputs = []
    for name, own in backgrounds(tables, sets).items():
        table, system = tables[name], System.of(name, tables[name])
        read, streams = Representations(vectors, list(own)), system.streams.values()
        inputs = [table.representation, table.verify, table.background, own, read.inputs(streams)]
        judge = None
        if dev and has_choice(table):
            on_dev = Representations(vectors, [dev.name])
            judge = Dev(dev.plan, dev.sides, dev.key(), on_dev)
            genders = [side.traits.get("gender") for side in dev.sides.values()]
            inputs += [repr(system), table.rival, dev.inputs, on_dev.inputs(streams), genders]
            inputs.append(judge.key.speakers)
        make = partial(_train_nap, system, table, own, read, judge)
        outputs.append(Output(out / name, inputs, make))
    workspace.once_each("train_nap", outputs, accelerated=True)
    for name, table in tables.items():
        mention_choice(name, table, out / name)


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
        trained = Trained.load(model)
        learnt = set(trained.background.get(set_name(data), ()))
        own = [recording for recording in recordings if recording.id in learnt] or recordings
        if not (trained.is_trained and trained.is_normalised):
            system = replace(system, normalisation=Normalisation("none"))
        sizes = [system.sizes, system.normalisation.kind != "none"]
        make = partial(_train_backend, system, own, rows, model)
        outputs.append(Output(out / system.name, [sizes, own, rows.inputs, model], make))
    workspace.once_each("train_backends", outputs)  # mostly LIBSVM, which would leave a GPU idle


def _train_nap(
    system: System,
    table: SystemSettings,
    sets: Mapping[str, Sequence[Recording]],
    read: Representations,
    dev: Dev | None,
    folder: Path,
) -> None:
    recordings = [recording for own in sets.values() for recording in own]
    verify, is_trained, is_normalised, learnt = table.verify, True, True, set[str]()
    if dev:
        with TemporaryDirectory(dir=folder) as scratch:
            tried = candidates(
                system.name, table, lambda each, at: each.train(recordings, read, at), Path(scratch)
            )
            scorer, verify, is_trained, is_normalised = dev.best(tried)
        system = scorer.system
    for owner in system.streams:
        model, own = system.train_compensation(owner, recordings, read)
        learnt.update(recording.id for recording in own)
        save_matrices(folder / owner, model if is_trained else system.verifier.untrained(model))
        _save_transform(folder, model)
    background = {name: [r.id for r in own if r.id in learnt] for name, own in sets.items()}
    Trained(table.representation, verify, background, is_trained, is_normalised).save(folder)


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
