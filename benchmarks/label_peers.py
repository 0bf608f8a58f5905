"""What a user would do instead for each label, on our encoder, training rows and folds.

Run it in a finished work folder of conf/benchmark.conf. It prints a table.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from voxcue.arrays import Array
from voxcue.classification.examples import Examples
from voxcue.classification.label_system import LabelSystem
from voxcue.classification.outcomes import merge_splits
from voxcue.classification.protocols import Task
from voxcue.classification.rows import rows_of, task_named, with_copies
from voxcue.classification.training import examples_of
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.intervals import Estimate, accuracy_interval, detection_intervals
from voxcue.models.folds import assign_folds
from voxcue.streams.pretrained.vocabulary import Vocabulary

PEER = "peer"
PROBES = (
    ("nativeness", "large_encoder.layers", ("matched", "accents")),
    ("proficiency", "whisper.layers", ("matched",)),
)

Figures = Iterator[tuple[str, str, Estimate]]


def examples(workspace: Workspace, name: str, stream: str) -> tuple[Task, Examples]:
    task = with_copies(workspace, task_named(workspace, name))
    system = LabelSystem(PEER, stream, {})
    return task, examples_of(workspace, task, [system], *rows_of(workspace, task))


def logistic() -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(alpha=100, class_weight="balanced"))


def probe(data: Examples, train: Array, test: Array) -> Array:
    """Log posteriors from the one layer that is best inside the training rows."""
    values = data.heard.values[PEER]
    train = train[[values[row] is not None for row in train]]
    layers, classes = np.stack([values[row] for row in train], axis=1), data.classes[train]
    folds = PredefinedSplit(assign_folds(classes, data.groups[train], 3))
    merits = [
        cross_val_score(logistic(), layer, classes, cv=folds, scoring="balanced_accuracy").mean()
        for layer in layers
    ]
    best = int(np.argmax(merits))
    fitted, found = logistic().fit(layers[best], classes), np.zeros((len(test), classes.max() + 1))
    is_heard = np.array([values[row] is not None for row in test])
    found[is_heard] = fitted.predict_log_proba([values[row][best] for row in test[is_heard]])
    return found.clip(min=-30)


def probe_figures(task: Task, data: Examples, protocols: tuple[str, ...]) -> Figures:
    splits = {name: task.splits(name, data) for name in protocols}
    scores = np.zeros((len(data.classes), len(data.class_names)))
    for split in merge_splits(split for own in splits.values() for split in own).values():
        scores[split.test] = probe(data, *split)
    for name, own in splits.items():
        rows = np.concatenate([split.test for split in own])
        truth, speakers = data.classes[rows], data.groups[rows]
        yield name, "accuracy", accuracy_interval(scores[rows].argmax(axis=1) == truth, speakers)
        if len(data.class_names) == 2:
            found = detection_intervals(np.diff(scores[rows])[:, 0], truth == 1, speakers)
            yield from ((name, metric, found[metric]) for metric in ("eer", "cllr"))


def whisper_figures(task: Task, data: Examples, model: str) -> Figures:
    """Whisper's own choice: among the targets, or where `other` is an answer among all."""
    codes = list(Vocabulary(model).languages)
    targets = [codes.index(name) for name in data.class_names]
    for name in ("matched", "open", "unseen"):
        rows = np.concatenate([split.test for split in task.splits(name, data)])
        decided = np.full(len(rows), -1)
        for place, row in enumerate(rows):
            if (own := data.heard.values[PEER][row]) is not None:
                is_other = task.protocol[name].open and own.argmax() not in targets
                decided[place] = len(targets) if is_other else own[targets].argmax()
        yield name, "accuracy", accuracy_interval(decided == data.classes[rows], data.groups[rows])


def main() -> None:
    workspace = Workspace()
    model = str(workspace.settings.stream["language_encoder"]["model"])
    heard = examples(workspace, "language", "language_encoder.languages")
    tasks = {"language": whisper_figures(*heard, model)}
    for name, stream, protocols in PROBES:
        tasks[name] = probe_figures(*examples(workspace, name, stream), protocols)
    print("task", "set", "metric", "value", "low", "high", sep="\t")
    for name, figures in tasks.items():
        for protocol, metric, estimate in figures:
            print(name, protocol, metric, *(f"{x:.2f}" for x in estimate), sep="\t", flush=True)


if __name__ == "__main__":
    main()
