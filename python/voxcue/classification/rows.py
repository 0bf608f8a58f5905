"""Which of a work folder's recordings a task learns from, and is tested on."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from voxcue.audio.recording import Recording
from voxcue.classification.examples import OTHER
from voxcue.classification.protocols import Task, group_numbers
from voxcue.corpus.sampling import in_turns
from voxcue.engine.derived import VARIED, derive, recipe_of, sources
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError, choices, examples

log = logging.getLogger(__name__)

FEWEST_GROUPS = 3
"""Of a class: one to test, one to train the fusion, and one to train the systems."""


def task_named(workspace: Workspace, name: str) -> Task:
    if name not in workspace.settings.task:
        raise VoxcueError(f"no task is named '{name}'; {choices(name, workspace.settings.task)}")
    return Task(**vars(workspace.settings.task[name]), name=name)


def has_classes(workspace: Workspace, task: Task) -> bool:
    """Whether its sets have two values of its label."""
    labels = {
        task.class_of(recording, name)
        for name in task.sets
        for source in sources(workspace, name)
        for recording in workspace.recordings(source)
    }
    return len(labels - {""}) > 1


def with_copies(workspace: Workspace, task: Task) -> Task:
    """With the varied copies of each prepared set that has the label among `also`."""
    copies = [
        name + VARIED
        for name in (*task.sets, *task.also)
        if task.varied and not recipe_of(workspace, name) and workspace.has(name)
        if any(task.class_of(r, name) and r.original == r.id for r in workspace.recordings(name))
    ]
    return replace(task, also=tuple(dict.fromkeys([*task.also, *copies])))


def rows_of(workspace: Workspace, task: Task) -> tuple[list[str], list[Recording]]:
    """The classes that have enough speakers to learn from, and their rows."""
    rows: list[Recording] = []
    for name in task.all_sets:
        if derive(workspace, name):
            rows += task.labelled(_sampled(task, workspace.recordings(name), name), name)
    classes = list(task.classes) or _learnable(task, rows)
    kept = []
    for row in rows:
        label = row.labels[task.label]
        if label in classes:
            kept.append(row)
        elif task.open and row.labels["set"] in task.also:
            # Folds then leave out whole classes, which are new to the detector as users' are.
            group = f"{OTHER}:{label}"
            kept.append(replace(row, labels={**row.labels, task.label: OTHER, task.group: group}))
    return classes, kept


def _sampled(task: Task, recordings: Sequence[Recording], name: str) -> list[Recording]:
    """At most `task.most` rows that have a class. A rare class keeps all of its own."""
    labelled = [recording for recording in recordings if task.class_of(recording, name)]
    if len(labelled) <= task.most:
        return labelled
    message = "task %s takes %d of %s's %d recordings; `most` in its table sets that"
    log.info(message, task.name, task.most, name, len(labelled))
    by_class = defaultdict(list)
    for recording in in_turns(labelled):
        by_class[task.class_of(recording, name)].append(recording.id)
    dealt = [key for key in chain(*zip_longest(*by_class.values())) if key is not None]
    taken = set(dealt[: task.most])
    return [recording for recording in labelled if recording.id in taken]


def _learnable(task: Task, rows: Sequence[Recording]) -> list[str]:
    groups = defaultdict(set)
    for row, group in zip(rows, group_numbers(rows, task.group), strict=True):
        if row.labels["set"] in task.sets:
            groups[row.labels[task.label]].add(group)
    if rare := sorted(label for label in groups if len(groups[label]) < FEWEST_GROUPS):
        message = "task %s leaves out %s: fewer than %d values of '%s' to train on"
        log.warning(message, task.name, examples(rare), FEWEST_GROUPS, task.group)
    return sorted(groups.keys() - rare)
