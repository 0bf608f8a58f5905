"""Telling a label from speech: systems, their cross-fitted fusion, and its form on disk."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays
from voxcue.audio.recording import Recording
from voxcue.backends.base import Classifier
from voxcue.combination.multiclass import MulticlassCombiner
from voxcue.engine.parts import instantiate
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Table, Value
from voxcue.models.folds import assign_folds

DESCRIPTION = "detector.json"


@dataclass(frozen=True)
class Examples:
    """Labelled recordings. Whatever is trained gets only row numbers of these."""

    recordings: Sequence[Recording]
    class_names: Sequence[str]
    classes: Array
    groups: Array
    """Numbers what folds keep together: as a rule, speakers."""
    values: Mapping[str, Sequence[Value]]
    """For each system, a value per recording, or None."""


@dataclass(frozen=True)
class LabelSystem:
    name: str
    representation: str
    classify: Mapping[str, object]
    best_of: str = ""
    """A column with a model for each of its values; a class scores as in its best model."""

    @property
    def classifier(self) -> Classifier:
        return instantiate(Classifier, self.classify)

    def train(self, examples: Examples, rows: Array) -> list[Arrays]:
        """No model where a class has no recording to learn from."""
        values = examples.values[self.name]
        parts: dict[str, list[int]] = {}
        for row in rows:
            if values[row] is not None:
                condition = examples.recordings[row].labels.get(self.best_of, "")
                parts.setdefault(condition, []).append(row)
        return [
            self.classifier.train(
                [values[row] for row in part], examples.classes[part], examples.groups[part]
            )
            for part in parts.values()
            if len(set(examples.classes[part])) == len(examples.class_names)
        ]

    def score(self, models: Sequence[Arrays], values: Sequence[Value], classes: int) -> Array:
        """A row per value and a column per class; NaN without a value or a model."""
        scores = np.full((len(values), classes), np.nan)
        rows = [row for row, value in enumerate(values) if value is not None]
        if rows and models:
            present = [values[row] for row in rows]
            scores[rows] = np.max([self.classifier.score(m, present) for m in models], axis=0)
        return scores


@dataclass(frozen=True)
class Detector:
    """Everything that was learnt about one label."""

    classes: Sequence[str]
    systems: Sequence[LabelSystem]
    models: Sequence[Sequence[Arrays]]
    fusion: MulticlassCombiner

    @classmethod
    def train(
        cls, systems: Sequence[LabelSystem], examples: Examples, rows: Array, inner_folds: int
    ) -> "Detector":
        """Learn from `rows` alone. The fusion learns from systems that did not see each row."""
        classes = examples.classes[rows]
        folds = assign_folds(classes, examples.groups[rows], inner_folds)
        held_out = np.empty((len(rows), len(systems), len(examples.class_names)))
        for fold in np.unique(folds):
            kept, held = rows[folds != fold], rows[folds == fold]
            for column, system in enumerate(systems):
                values = [examples.values[system.name][row] for row in held]
                held_out[folds == fold, column] = system.score(
                    system.train(examples, kept), values, len(examples.class_names)
                )
        models = [system.train(examples, rows) for system in systems]
        return cls(examples.class_names, systems, models, MulticlassCombiner(held_out, classes))

    @property
    def streams(self) -> list[str]:
        trained = (system for system, own in zip(self.systems, self.models, strict=True) if own)
        return list(dict.fromkeys(system.representation for system in trained))

    def without(self, names: Sequence[str]) -> "Detector":
        """As if these systems had nothing to go on, which saves making their streams."""
        pairs = zip(self.systems, self.models, strict=True)
        return replace(self, models=[() if system.name in names else own for system, own in pairs])

    def of(self, places: list[int]) -> "Detector":
        """With only the systems at these places."""
        fusion = MulticlassCombiner(self.fusion.held_out[:, places], self.fusion.classes)
        systems, models = [self.systems[i] for i in places], [self.models[i] for i in places]
        return Detector(self.classes, systems, models, fusion)

    def scores(self, values: Mapping[str, Sequence[Value]]) -> Array:
        """By recording, system and class, from each system's values."""
        columns = [
            system.score(models, values[system.name], len(self.classes))
            for system, models in zip(self.systems, self.models, strict=True)
        ]
        return np.stack(columns, axis=1)

    def log_odds(self, tables: Mapping[str, Table], ids: Sequence[str]) -> Array:
        """A row per id: each class against the rest, at equal priors.

        The systems whose stream holds the id are fused. With none, the row is zeros.
        """
        values = {
            system.name: [tables.get(system.representation, {}).get(key) for key in ids]
            for system in self.systems
        }
        return self.fusion.log_odds(self.scores(values))

    def save(self, folder: Path) -> None:
        save_arrays(folder, vars(self.fusion))
        for index, models in enumerate(self.models):
            for part, model in enumerate(models):
                save_arrays(folder / f"system{index}" / str(part), model)
        description = {"classes": self.classes, "systems": [vars(s) for s in self.systems]}
        (folder / DESCRIPTION).write_text(json.dumps(description, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, description: Mapping[str, Any] | None = None) -> "Detector":
        """A pack gives the `description`, which it may have migrated."""
        try:
            description = description or json.loads((folder / DESCRIPTION).read_bytes())
            systems = [LabelSystem(**table) for table in description["systems"]]
            models = [
                [load_arrays(part) for part in sorted(folder.glob(f"system{index}/[0-9]*"))]
                for index in range(len(systems))
            ]
            return cls(
                description["classes"], systems, models, MulticlassCombiner(**load_arrays(folder))
            )
        except (ValueError, KeyError, TypeError, EOFError) as error:
            raise VoxcueError(f"{folder} is damaged ({error!r}): copy or train it again") from None
