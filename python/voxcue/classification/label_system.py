"""One way of telling a label: a stream and a back end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.classification.examples import Examples
from voxcue.engine.parts import instantiate
from voxcue.kaldi.archives import Value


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
        values = examples.heard.values[self.name]
        parts: dict[str, list[int]] = {}
        for row in rows[examples.is_known[rows]]:
            if values[row] is not None:
                condition = examples.recordings[row].labels.get(self.best_of, "")
                parts.setdefault(condition, []).append(row)
        return [
            self.classifier.train(
                [values[row] for row in part], examples.classes[part], examples.groups[part]
            )
            for part in parts.values()
            if examples.have_every_class(part)
        ]

    def score(self, models: Sequence[Arrays], values: Sequence[Value], classes: int) -> Array:
        """A row per value and a column per class; NaN without a value or a model."""
        scores = np.full((len(values), classes), np.nan)
        rows = [row for row, value in enumerate(values) if value is not None]
        if rows and models:
            present = [values[row] for row in rows]
            scores[rows] = np.max([self.classifier.score(m, present) for m in models], axis=0)
        return scores
