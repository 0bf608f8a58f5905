"""Runs a classification task in the work folder: its folds as jobs, then its tables and model."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector
from voxcue.classification.examples import SPEECH, Examples, Heard, seconds_of
from voxcue.classification.label_system import LabelSystem
from voxcue.classification.label_tables import write_tables
from voxcue.classification.outcomes import Outcome, gather, merge_splits, run_split
from voxcue.classification.protocols import Split, Task, group_numbers, is_copy
from voxcue.classification.rows import has_classes, rows_of, task_named, with_copies
from voxcue.engine.code import code_of
from voxcue.engine.derived import VARIED
from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.kaldi.archives import Value

log = logging.getLogger(__name__)

AT_CHANCE = "not clearly better than chance"

IdsBySet = Mapping[str, Sequence[str]]


def classify(workspace: Workspace, name: str, is_asked: bool = True) -> Path | None:
    """Bring exp/tasks/NAME up to date, and return it unless the task had to be skipped.

    A skip is told only if the task `is_asked` for, or the corpus has a set for it.
    """
    task, folder = task_named(workspace, name), workspace.folder / "exp/tasks" / name
    has_data = has_classes(workspace, task)
    systems = _systems(workspace, task) if has_data else []
    is_on = any(system.name not in task.contrastive for system in systems)
    task = with_copies(workspace, task) if is_on else task
    classes, rows = rows_of(workspace, task) if is_on else ([], [])
    if len(classes) < 2:
        lack = f"it needs two values of '{task.label}' in its sets ({', '.join(task.sets)})"
        why = "none of its systems is on" if has_data and not is_on else lack
        if is_asked or ((is_on or not has_data) and workspace.has(name)):
            log.info("task %s is skipped: %s", name, why)
        discard(folder)
        return None

    wanted = [(system.representation, _seen(task, system, rows)) for system in systems]
    wanted += [(stream, _by_set(rows)) for stream in (SPEECH, task.conditions) if stream]
    shards = []
    for stream, sets in wanted:
        workspace.extract([stream], list(sets), {key for ids in sets.values() for key in ids})
        shards += [workspace.shard_folders(stream, each, ids) for each, ids in sets.items()]
    code = code_of([system.classifier for system in systems])
    inputs = [asdict(task), [asdict(system) for system in systems], code, rows, shards]
    workspace.once(folder, inputs, partial(_run, workspace, task, systems, classes, rows))
    if not (folder / "model").exists():
        log.warning("task %s: its detector is left out, as it is %s", name, AT_CHANCE)
    return folder


def _systems(workspace: Workspace, task: Task) -> list[LabelSystem]:
    systems = []
    for name in dict.fromkeys([*task.always, *task.systems, *task.contrastive]):
        table = workspace.settings.system[name]
        stream = task.representations.get(name) or workspace.settings.representations(name)[0]
        if name not in (*task.always, *workspace.settings.systems):
            continue
        if workspace.can_make([stream]):
            systems.append(LabelSystem(name, stream, table.classify, table.best_of))
        else:
            log.warning("task %s goes without %s, whose recogniser is missing", task.name, name)
    return systems


def _seen(task: Task, system: LabelSystem, rows: Sequence[Recording]) -> IdsBySet:
    if task.augment_contrastive or system.name not in task.contrastive:
        return _by_set(rows)
    return _by_set(r for r in rows if not is_copy(r) and r.labels["set"] not in task.also)


def _by_set(rows: Iterable[Recording]) -> IdsBySet:
    found = defaultdict(list)
    for row in rows:
        found[row.labels["set"]].append(row.id)
    return dict(found)


def examples_of(
    workspace: Workspace,
    task: Task,
    systems: Sequence[LabelSystem],
    names: Sequence[str],
    rows: Sequence[Recording],
) -> Examples:
    def column(stream: str, sets: IdsBySet) -> list[Value]:
        tables = {name: workspace.values(stream, name, ids) for name, ids in sets.items() if stream}
        return [tables.get(row.labels["set"], {}).get(row.id) for row in rows]

    heard = Heard(
        {s.name: column(s.representation, _seen(task, s, rows)) for s in systems},
        seconds_of(column(SPEECH, _by_set(rows))),
        column(task.conditions, _by_set(rows)),
    )
    numbers = {name: number for number, name in enumerate(names)}
    classes = np.array([numbers.get(row.labels[task.label], len(names)) for row in rows])
    corpora = np.unique([r.labels["set"].removesuffix(VARIED) for r in rows], return_inverse=True)
    return Examples(rows, names, classes, group_numbers(rows, task.group), corpora[1], heard)


def _run(
    workspace: Workspace,
    task: Task,
    systems: Sequence[LabelSystem],
    names: Sequence[str],
    rows: Sequence[Recording],
    folder: Path,
) -> None:
    log.debug("task %s: %s", task.name, " ".join(system.name for system in systems))
    data = examples_of(workspace, task, systems, names, rows)
    outcomes, detector = _experiments(workspace, task, systems, data)
    trained = task.training_rows(data, {})
    if detector.fusion.beats_chance(data.groups[trained[data.is_known[trained]]]):
        detector.save(folder / "model")
    write_tables(folder, task, data, outcomes)


def _experiments(
    workspace: Workspace, task: Task, systems: Sequence[LabelSystem], data: Examples
) -> tuple[dict[str, Outcome], Detector]:
    """Every protocol's outcome, and the detector that is trained on all rows."""
    splits = {name: task.splits(name, data) for name in task.protocol}
    whole = Split(task.training_rows(data, {}), np.array([], int))
    merged = merge_splits([whole, *(split for own in splits.values() for split in own)])
    calls = [(task, systems, data, split, key == whole.key) for key, split in merged.items()]
    results = workspace.jobs.map(f"classify_{task.name}", run_split, calls)
    trained = dict(zip(merged, results, strict=True))

    outcomes = {}
    for name, protocol in task.protocol.items():
        tested = [(s.test, merged[s.key].test, trained[s.key].scores) for s in splits[name]]
        if (outcome := gather(protocol, data, tested)).members:
            outcomes[name] = outcome
        else:
            log.debug("task %s: protocol %s is skipped for lack of rows", task.name, name)
    detector = trained[whole.key].detector
    assert detector is not None
    return outcomes, detector
