"""Runs a classification task in the work folder: its folds as jobs, then its tables and model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector, Examples, LabelSystem
from voxcue.classification.label_tables import write_tables
from voxcue.classification.outcomes import Outcome, gather, merge_splits, run_split
from voxcue.classification.protocols import Split, Task, group_numbers, is_copy
from voxcue.engine.code import code_of
from voxcue.engine.derived import derive, sources
from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError, choices, examples

log = logging.getLogger(__name__)

AT_CHANCE = "not clearly better than chance"
FEWEST_GROUPS = 3
"""Of a class: one to test, one to train the fusion, and one to train the systems."""


def classify(workspace: Workspace, name: str, is_asked: bool = True) -> Path | None:
    """Bring exp/tasks/NAME up to date, and return it unless the task had to be skipped.

    A skip is told only if the task `is_asked` for, or the corpus has a set for it.
    """
    if name not in workspace.settings.task:
        raise VoxcueError(f"no task is named '{name}'; {choices(name, workspace.settings.task)}")
    task = Task(**vars(workspace.settings.task[name]), name=name)
    folder = workspace.folder / "exp/tasks" / name
    has_data = any(sources(workspace, each) for each in task.sets)
    systems = _systems(workspace, task) if has_data else []
    is_on = any(system.name not in task.contrastive for system in systems)
    recordings = _recordings(workspace, task) if is_on else []
    if len({r.labels[task.label] for r in recordings}) < 2:
        lack = f"it needs two values of '{task.label}' in its sets ({', '.join(task.sets)})"
        why = "none of its systems is on" if has_data and not is_on else lack
        if is_asked or (is_on and workspace.has(name)):
            log.info("task %s is skipped: %s", name, why)
        discard(folder)
        return None

    plain = () if task.augment_contrastive else task.contrastive
    seen = {
        system.name: [system.name not in plain or not is_copy(r) for r in recordings]
        for system in systems
    }
    shards = []
    for system in systems:
        sets = _sets(recordings, seen[system.name])
        workspace.extract([system.representation], sets)
        shards += [workspace.shard_folders(system.representation, name) for name in sets]
    code = code_of([system.classifier for system in systems])
    inputs = [asdict(task), [asdict(system) for system in systems], code, recordings, shards]
    workspace.once(folder, inputs, partial(_run, workspace, task, systems, recordings, seen))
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


def _recordings(workspace: Workspace, task: Task) -> list[Recording]:
    """The rows of the classes that have enough speakers to learn from."""
    derived = workspace.settings.derived
    recordings = [
        recording
        for name in task.all_sets
        if (derive(workspace, name) if name in derived else workspace.has(name))
        for recording in task.labelled(workspace.recordings(name), name)
    ]
    groups: dict[str, set[int]] = {r.labels[task.label]: set() for r in recordings}
    for recording, group in zip(recordings, group_numbers(recordings, task.group), strict=True):
        if recording.labels["set"] in task.sets:
            groups[recording.labels[task.label]].add(group)
    if rare := sorted(label for label in groups if len(groups[label]) < FEWEST_GROUPS):
        message = "task %s leaves out %s: fewer than %d values of '%s' to train on"
        log.warning(message, task.name, examples(rare), FEWEST_GROUPS, task.group)
    return [r for r in recordings if r.labels[task.label] not in rare]


def _sets(recordings: Sequence[Recording], seen: Sequence[bool]) -> list[str]:
    return sorted({r.labels["set"] for r, sees in zip(recordings, seen, strict=True) if sees})


def _run(
    workspace: Workspace,
    task: Task,
    systems: Sequence[LabelSystem],
    recordings: Sequence[Recording],
    seen: Mapping[str, Sequence[bool]],
    folder: Path,
) -> None:
    log.debug("task %s: %s", task.name, " ".join(system.name for system in systems))
    values = {}
    for system in systems:
        sets = _sets(recordings, seen[system.name])
        tables = {name: workspace.values(system.representation, name) for name in sets}
        values[system.name] = [
            tables[r.labels["set"]].get(r.id) if sees else None
            for r, sees in zip(recordings, seen[system.name], strict=True)
        ]
    names, classes = np.unique([r.labels[task.label] for r in recordings], return_inverse=True)
    groups = group_numbers(recordings, task.group)
    data = Examples(recordings, names.tolist(), classes, groups, values)

    outcomes, detector = _experiments(workspace, task, systems, data)
    if detector.fusion.beats_chance(groups[task.training_rows(data, {})]):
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
