"""Telling a label from speech: systems, their cross-fitted fusion, and its form on disk."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays
from voxcue.classification.examples import OTHER, SPEECH, Examples, Heard, seconds_of
from voxcue.classification.familiarity import train_familiarity, trust
from voxcue.classification.label_system import LabelSystem
from voxcue.classification.open_set import fits, train_gate, with_other
from voxcue.combination.multiclass import MulticlassCombiner, one_against_rest
from voxcue.engine.task_settings import TaskSettings
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Table, Value
from voxcue.models.folds import assign_folds

DESCRIPTION, GATE, FAMILIARITY = "detector.json", "gate", "familiarity"


@dataclass(frozen=True)
class Detector:
    """Everything that was learnt about one label."""

    known: Sequence[str]
    systems: Sequence[LabelSystem]
    models: Sequence[Sequence[Arrays]]
    fusion: MulticlassCombiner
    gate: MulticlassCombiner | None = None
    """With one, the answer may be `OTHER`."""
    conditions: str = ""
    """The stream that `familiarity` describes."""
    familiarity: Arrays = field(default_factory=dict)

    @classmethod
    def train(
        cls, task: TaskSettings, systems: Sequence[LabelSystem], examples: Examples, rows: Array
    ) -> Detector:
        """Learn from `rows` alone. The fusion learns from systems that did not see each row."""
        rows, others = rows[examples.is_known[rows]], rows[~examples.is_known[rows]]
        names, classes, heard = examples.class_names, examples.classes[rows], examples.heard
        folds = assign_folds(classes, examples.groups[rows], task.inner_folds)
        held_out = np.empty((len(rows), len(systems), len(names)), np.float32)
        for fold in np.unique(folds):
            models = [system.train(examples, rows[folds != fold]) for system in systems]
            held = heard.at(rows[folds == fold])
            held_out[folds == fold] = _scores(systems, models, held, len(names))
        models = [system.train(examples, rows) for system in systems]
        fusion = MulticlassCombiner(held_out, classes, heard.seconds[rows], examples.corpora[rows])
        gate = None
        if task.open and OTHER not in names:
            scores = _scores(systems, models, heard.at(others), len(names))
            are_absolute = np.array([system.classifier.is_absolute for system in systems])
            gate = train_gate(fusion, scores, heard.seconds[others], are_absolute)
        familiarity = train_familiarity(heard.at(rows), examples.groups[rows])
        conditions = task.conditions if familiarity else ""
        return cls(names, systems, models, fusion, gate, conditions, familiarity)

    @property
    def classes(self) -> list[str]:
        return [*self.known, OTHER] if self.gate else [*self.known]

    @property
    def streams(self) -> list[str]:
        pairs = zip(self.systems, self.models, strict=True)
        trained = [system.representation for system, own in pairs if own]
        return list(filter(None, dict.fromkeys([*trained, SPEECH, self.conditions])))

    def without(self, names: Sequence[str]) -> Detector:
        """As if these systems had nothing to go on, which saves making their streams."""
        pairs = zip(self.systems, self.models, strict=True)
        return replace(self, models=[() if system.name in names else own for system, own in pairs])

    def of(self, places: list[int]) -> Detector:
        """With only the systems at these places."""
        return replace(
            self,
            systems=[self.systems[place] for place in places],
            models=[self.models[place] for place in places],
            fusion=self.fusion.of(places),
            gate=self.gate and self.gate.of(places),
        )

    def scores(self, heard: Heard) -> Array:
        """By recording, system and known class."""
        return _scores(self.systems, self.models, heard, len(self.known))

    def fused(self, scores: Array, heard: Heard) -> Array:
        """Each of `classes` against the rest, at equal priors; zeros with nothing to go on."""
        likelihoods = self.fusion.log_likelihoods(scores, heard.seconds)
        has_evidence = likelihoods.any(axis=1, keepdims=True)
        if self.gate:
            gate = self.gate.log_likelihoods(fits(scores, likelihoods), heard.seconds)
            likelihoods = with_other(likelihoods, gate)
        log_odds = one_against_rest(likelihoods * trust(self.familiarity, heard)[:, None])
        return np.where(has_evidence, log_odds, 0)

    def log_odds(self, tables: Mapping[str, Table], ids: Sequence[str]) -> Array:
        """A row per id, from the systems whose stream holds it."""

        def column(stream: str) -> list[Value]:
            return [tables.get(stream, {}).get(key) for key in ids]

        values = {system.name: column(system.representation) for system in self.systems}
        heard = Heard(values, seconds_of(column(SPEECH)), column(self.conditions))
        return self.fused(self.scores(heard), heard)

    def save(self, folder: Path) -> None:
        save_arrays(folder, self.fusion.arrays)
        if self.gate:
            save_arrays(folder / GATE, self.gate.arrays)
        if self.familiarity:
            save_arrays(folder / FAMILIARITY, self.familiarity)
        for index, models in enumerate(self.models):
            for part, model in enumerate(models):
                save_arrays(folder / f"system{index}" / str(part), model)
        systems = [vars(system) for system in self.systems]
        description = {"classes": self.known, "systems": systems, "conditions": self.conditions}
        (folder / DESCRIPTION).write_text(json.dumps(description, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, description: Mapping[str, Any] | None = None) -> Detector:
        """A pack gives the `description`, which it may have migrated."""
        try:
            description = description or json.loads((folder / DESCRIPTION).read_bytes())
            systems = [LabelSystem(**table) for table in description["systems"]]
            models = [
                [load_arrays(part) for part in sorted(folder.glob(f"system{index}/[0-9]*"))]
                for index in range(len(systems))
            ]
            gate = load_arrays(folder / GATE)
            return cls(
                description["classes"],
                systems,
                models,
                MulticlassCombiner(**load_arrays(folder)),
                MulticlassCombiner(**gate) if gate else None,
                description.get("conditions", ""),
                load_arrays(folder / FAMILIARITY),
            )
        except (ValueError, KeyError, TypeError, EOFError) as error:
            raise VoxcueError(f"{folder} is damaged ({error!r}): copy or train it again") from None


def _scores(
    systems: Sequence[LabelSystem], models: Sequence[Sequence[Arrays]], heard: Heard, classes: int
) -> Array:
    pairs = zip(systems, models, strict=True)
    return np.stack([s.score(own, heard.values[s.name], classes) for s, own in pairs], axis=1)
