"""A classification task's figures and tables, from its protocols' outcomes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.classification.examples import OTHER, Examples
from voxcue.classification.outcomes import FUSED, Outcome
from voxcue.classification.protocols import Task
from voxcue.combination.perceptron import train_perceptron
from voxcue.evaluation.intervals import accuracy_interval, detection_intervals
from voxcue.evaluation.metrics import eer
from voxcue.evaluation.results import Result, write_results
from voxcue.files import write_tsv
from voxcue.models.folds import assign_folds

UNDECIDED = -1

Rows = Iterator[tuple[object, ...]]


def write_tables(folder: Path, task: Task, data: Examples, outcomes: Mapping[str, Outcome]) -> None:
    tests = [Measured(task, name, data, outcome) for name, outcome in outcomes.items()]
    write_results(folder / "results.tsv", [row for test in tests for row in test.results()])
    names = max((test.names for test in tests), key=len, default=[])
    tables = {
        "decisions": (Measured.decisions, ["id", "truth", "decision", *names]),
        "confusions": (Measured.confusions, ["system", "truth", "decision", "count"]),
        "groups": (Measured.groups, ["system", "column", "group", "count", "metric", "value"]),
        "subsets": (Measured.subsets, ["systems", "size", "eer"]),
        "perplexities": (Measured.perplexities, ["system", "speech", "model", "perplexity"]),
    }
    for name, (make, header) in tables.items():
        if rows := [[test.name, *row] for test in tests for row in make(test)]:
            padded = (row + [""] * (len(header) + 1 - len(row)) for row in rows)
            write_tsv(folder / f"{name}.tsv", ["set", *header], padded)
    (folder / "scores").mkdir()
    for test in tests:
        test.save_scores(folder / "scores" / f"{test.name}.npz")


@dataclass(frozen=True)
class Measured:
    """One protocol's decisions."""

    task: Task
    name: str
    data: Examples
    outcome: Outcome

    @property
    def truth(self) -> Array:
        return self.data.classes[self.outcome.rows]

    @property
    def names(self) -> list[str]:
        """Of the answers."""
        return [*self.data.class_names, OTHER][: self.outcome.scores[FUSED].shape[1]]

    @property
    def is_detection(self) -> bool:
        return len(self.names) == len(set(self.truth)) == 2

    @property
    def ids(self) -> list[str]:
        recordings = self.data.recordings
        return ["+".join(recordings[row].id for row in rows) for rows in self.outcome.members]

    def decided(self, system: str) -> Array:
        """With nothing to go on there is no decision, which counts as an error."""
        scores = self.outcome.scores[system]
        return np.where(np.ptp(scores, axis=1) > 0, scores.argmax(axis=1), UNDECIDED)

    def margins(self, system: str) -> Array:
        """For the second class against the first."""
        return np.nan_to_num(np.diff(self.outcome.scores[system])[:, 0])

    def results(self) -> Iterator[Result]:
        truth, groups = self.truth, self.data.groups[self.outcome.rows]
        for system in self.outcome.scores:
            figures = {"accuracy": accuracy_interval(self.decided(system) == truth, groups)}
            if self.is_detection:
                # Between two classes' log-odds lies twice their log-likelihood ratio.
                found = detection_intervals(self.margins(system) / 2, truth == 1, groups)
                figures |= {m: found[m] for m in (("eer", "cllr") if system == FUSED else ("eer",))}
            for metric, estimate in figures.items():
                yield Result(self.task.name, self.name, system, metric, *estimate)
        yield Result(self.task.name, self.name, FUSED, "count", len(truth))

    def decisions(self) -> Rows:
        names = [*self.names, ""]
        lines = zip(self.ids, self.truth, self.decided(FUSED), strict=True)
        for (key, truth, decision), scores in zip(lines, self.outcome.scores[FUSED], strict=True):
            yield key, names[truth], names[decision], *scores

    def confusions(self) -> Rows:
        names = [*self.names, ""]
        for system in self.outcome.scores:
            counts = Counter(zip(self.truth, self.decided(system), strict=True))
            for (truth, decision), count in sorted(counts.items()):
                yield system, names[truth], names[decision], count

    def groups(self) -> Rows:
        """For its EER, a group of one class stands against all rows of the other."""
        truth, rows = self.truth, self.outcome.rows
        for column in self.task.protocol[self.name].by:
            labels = np.array([self.data.recordings[row].labels.get(column, "") for row in rows])
            for label in sorted(set(labels) - {""}):
                own = labels == label
                compared = own | ~np.isin(truth, truth[own])
                for system in self.outcome.scores:
                    place = (system, column, label, own.sum())
                    yield *place, "accuracy", 100 * np.mean((self.decided(system) == truth)[own])
                    if self.is_detection:
                        yield (
                            *place,
                            "eer",
                            eer(self.margins(system)[compared], truth[compared] == 1),
                        )

    def subsets(self) -> Rows:
        """The paper's table: a perceptron trains on each half of the TEST speakers in turn."""
        listed = self.task.combinations.get(self.task.protocol[self.name].subsets, ())
        systems = [system for system in listed if system in self.outcome.scores]
        halves = assign_folds(self.truth, self.data.groups[self.outcome.rows], 2) == 0
        is_target = self.truth == 1
        if not self.is_detection or any(len(set(is_target[h])) < 2 for h in (halves, ~halves)):
            return
        for size in range(1, len(systems) + 1):
            for subset in combinations(systems, size):
                scores = np.column_stack([self.margins(system) for system in subset])
                rates = []
                for half in (halves, ~halves):
                    weights, _ = train_perceptron(scores[~half], is_target[~half])
                    rates.append(eer(scores[half] @ weights, is_target[half]))
                yield "+".join(subset), size, np.mean(rates)

    def perplexities(self) -> Rows:
        names = self.data.class_names
        for system in (s for s in self.task.perplexities if s in self.outcome.scores):
            decided = self.decided(system) != UNDECIDED
            for speech in np.unique(self.truth[decided]):
                own = self.outcome.scores[system][decided & (self.truth == speech)]
                for model, perplexity in zip(names, np.exp(-own).mean(axis=0), strict=True):
                    yield system, names[speech], model, perplexity

    def save_scores(self, path: Path) -> None:
        systems, scores = zip(*self.outcome.scores.items(), strict=True)
        classes, stacked = self.names, np.stack(scores, axis=1)
        np.savez(path, ids=self.ids, systems=systems, classes=classes, scores=stacked)
