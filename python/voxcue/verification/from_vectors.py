"""Verification from vectors alone: what the steps leave for a corpus with audio, in one pass.

No recording gets a file or a job of its own, and the training vectors are never all in memory.
"""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.classification.examples import SPEECH
from voxcue.engine.settings import SystemSettings
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import write_table
from voxcue.representations.conditions import Conditions
from voxcue.representations.embeddings import ArchiveEmbedding
from voxcue.streams.stated_length import StatedLength
from voxcue.verification.backends.plda import Plda
from voxcue.verification.choice import Dev, candidates
from voxcue.verification.kaldi_files import write_lists
from voxcue.verification.scorer import Compensated, Scorer
from voxcue.verification.sides import Side, as_labelled
from voxcue.verification.system import ANY, System, gathered
from voxcue.verification.training import Trained, mention_choice
from voxcue.verification.trial_sets import SIDES_FILE, TrialSet
from voxcue.verification.vector_sets import VectorSet
from voxcue.verification.work import NORMALISED, SIDES, SYSTEMS

LENGTH = StatedLength()


def verify(workspace: Workspace, names: Sequence[str], sets: Sequence[TrialSet]) -> None:
    settings, train = workspace.settings, VectorSet(workspace.data_folder("train"))
    tested = {each.name: VectorSet(each.data) for each in sets}
    conditions = _train_streams(workspace, names, train)
    models = {name: workspace.pipeline.model_folder(name) for name in (SPEECH, *conditions)}
    for each in sets:
        given = settings.side_information.given
        make = partial(_describe, each, tested[each.name], conditions, models, given)
        workspace.once(SIDES / each.name, [tested[each.name].inputs, models, given], make)
    for name in names:
        table, dev = settings.system[name], sets[0]
        inputs = [repr(table), train.inputs, dev.inputs, tested[dev.name].inputs, SIDES / dev.name]
        workspace.once(
            SYSTEMS / name, inputs, partial(_choose, name, table, train, dev, tested[dev.name])
        )
        mention_choice(name, table, SYSTEMS / name)
        scorer = Scorer(
            System.of(name, Trained.load(SYSTEMS / name).applied(table)), SYSTEMS / name
        )
        for each in sets:
            inputs = [
                scorer.folder,
                repr(table),
                each.inputs,
                tested[each.name].inputs,
                SIDES / each.name,
            ]
            make = partial(_score, scorer, each, tested[each.name])
            workspace.once(NORMALISED / name / each.name, inputs, make)


def _train_streams(
    workspace: Workspace, systems: Sequence[str], train: VectorSet
) -> dict[str, Conditions]:
    """Leave the models that a pack's extractors need, and give the streams of conditions."""
    settings, conditions = workspace.settings, {}
    used = [stream for system in systems for stream in settings.representations(system)]
    for stream in settings.upstream([SPEECH, *used, *settings.conditions(systems)]):
        extractor = settings.extractor(stream)
        if not isinstance(extractor, StatedLength | ArchiveEmbedding | Conditions):
            raise VoxcueError(
                f"[stream.{stream}] needs audio, and this corpus has only vectors: "
                'use the system embedding, from a conf with include = "vectors.conf"'
            )
        if isinstance(extractor, Conditions):
            conditions[stream] = extractor
        most, folder = settings.verification.background, workspace.pipeline.model_folder(stream)
        make = partial(_train_stream, extractor, train, most)
        workspace.once(folder, [repr(extractor), train.inputs, most], make)
    return conditions


def _train_stream(
    extractor: StatedLength | ArchiveEmbedding | Conditions,
    train: VectorSet,
    most: int,
    folder: Path,
) -> None:
    model = LENGTH.fitted(train.seconds)
    if isinstance(extractor, ArchiveEmbedding):
        model = {"size": np.array(train.size)}
    elif isinstance(extractor, Conditions):
        recordings, vectors = train.sample(most)
        seconds = LENGTH.filled(model, np.array([r.seconds or 0 for r in recordings]))
        frames = dict(zip(vectors, seconds * FRAMES_PER_SECOND, strict=True))
        tables = {str(extractor.vectors): vectors, extractor.vad: frames}
        model = extractor.fitted([tables], {r.id: r.speaker for r in recordings})
    save_arrays(folder, model)


def _describe(
    tested: TrialSet,
    vectors: VectorSet,
    conditions: Mapping[str, Conditions],
    folders: Mapping[str, Path],
    given: Sequence[str],
    folder: Path,
) -> None:
    models = {stream: load_arrays(path) for stream, path in folders.items()}
    seconds, ids = LENGTH.filled(models[SPEECH], vectors.seconds), vectors.index.ids

    def measured(rows: Array, batch: Array) -> tuple[Array, Arrays]:
        return rows, {
            s: own.of_rows(models[s], batch, seconds[rows]) for s, own in conditions.items()
        }

    sides = {}
    for rows, found in vectors.map(measured):
        columns = (own.astype(float).round(5).tolist() for own in found.values())
        for row, length, *own in zip(rows.tolist(), seconds[rows].tolist(), *columns, strict=True):
            sides[ids[row]] = Side(length, {}, dict(zip(found, own, strict=True)))
    lacking = {
        r.id: "it has no vector, or one that is zero or not finite"
        for r in tested.recordings
        if r.id not in sides
    }
    sides |= dict.fromkeys(lacking, Side(0, {}))
    for r in tested.recordings if given else ():
        traits = {trait: own for trait, own in as_labelled(r).traits.items() if trait in given}
        sides[r.id] = Side(sides[r.id].seconds, traits, sides[r.id].conditions)
    (folder / SIDES_FILE).write_text(
        json.dumps({key: vars(side) for key, side in sides.items()}), encoding="utf-8"
    )
    write_table(folder / "skipped", lacking)
    tested.sides = sides


def _choose(
    name: str,
    table: SystemSettings,
    train: VectorSet,
    dev: TrialSet,
    vectors: VectorSet,
    folder: Path,
) -> None:
    on_dev = [vectors.sample(len(vectors.keys))[1]]
    with TemporaryDirectory(dir=folder) as scratch:
        tried = candidates(name, table, partial(_train, train), Path(scratch))
        best = Dev(dev.plan, dev.sides, dev.key(), lambda _: on_dev).best(tried)
        (best.scorer.folder / ANY).rename(folder / ANY)
    Trained(table.representation, best.verify, {}, best.is_trained, best.is_normalised).save(folder)


def _train(train: VectorSet, system: System, folder: Path) -> None:
    """PLDA learns from every vector; other back ends, and the cohort, from a sample."""
    recordings, vectors = train.sample(system.sizes["background"])
    recordings = system.usable(recordings, vectors)
    if isinstance(system.verifier, Plda):
        model = system.verifier.train_in_passes(
            lambda summed: train.map(lambda rows, batch: summed(batch, train.speakers[rows]))
        )
    else:
        model = system.verifier.train(list(vectors.values()), recordings)
    rows = gathered(system.compensated(ANY, model, lambda _: [vectors], vectors))
    system.train_backend(model, recordings, rows, folder / ANY)


def _score(scorer: Scorer, tested: TrialSet, vectors: VectorSet, folder: Path) -> None:
    model, prepare = load_arrays(scorer.folder / ANY / "model"), scorer.system.verifier.prepare
    batches = vectors.map(lambda rows, batch: (rows, prepare(model, batch)))  # type: ignore[arg-type]
    rows, prepared = map(np.concatenate, zip(*batches, strict=True))
    places = {vectors.index.ids[row]: place for place, row in enumerate(rows.tolist())}
    compensated = Compensated(places, prepared.__getitem__)
    write_lists(
        folder, tested.trials, scorer.scores_of(tested.plan, tested.sides, lambda _: compensated)
    )
