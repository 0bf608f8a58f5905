"""From scores to log-likelihood ratios: every system calibrated, then every named combination."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories, is_foreign
from voxcue.combination.combiner import Combiner
from voxcue.combination.trials import Scores
from voxcue.files import write_text

DEFAULT = "fused"
FUSION_FILE = "fusion.json"


@dataclass(frozen=True)
class Fusion:
    calibrations: Mapping[str, Sequence[float]]
    """Each system's scale and offset."""
    english_only: Sequence[str]
    parts: Sequence[str]
    """Systems that only serve a combination."""
    combinations: Mapping[str, Combiner]
    """Each after those that feed it."""

    @classmethod
    def load(cls, path: Path) -> "Fusion":
        return cls.from_plain(json.loads(path.read_text(encoding="utf-8")))

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Fusion":
        combinations = {k: Combiner.from_plain(v) for k, v in plain["combinations"].items()}
        return cls(**{**plain, "combinations": combinations})

    def save(self, path: Path) -> None:
        combinations = {name: each.to_plain() for name, each in self.combinations.items()}
        write_text(path, json.dumps({**vars(self), "combinations": combinations}))

    @property
    def names(self) -> list[str]:
        """The systems and combinations that get a score file."""
        return [name for name in (*self.calibrations, *self.combinations) if name not in self.parts]

    def needs(self, names: Iterable[str]) -> set[str]:
        """These systems or combinations, and all that feed them."""
        needed = set(names)
        for name, combiner in reversed(list(self.combinations.items())):
            if name in needed:
                needed.update(combiner.systems)
        return needed

    def calibrated(self, raw: Scores, categories: Categories) -> dict[str, Array]:
        foreign = categories.where(is_foreign)
        ratios = {}
        for system, scores in raw.items():
            scale, offset = self.calibrations[system]
            ratios[system] = scores * np.float32(scale) + np.float32(offset)
            if system in self.english_only:
                ratios[system][foreign] = np.nan
        return ratios

    def ratios(self, raw: Scores, categories: Categories, names: Iterable[str]) -> dict[str, Array]:
        """Log-likelihood ratios of `names` and all that feed them; NaN for no evidence."""
        ratios, needed = self.calibrated(raw, categories), self.needs(names)
        for name, combiner in self.combinations.items():
            if name in needed:
                ratios[name] = combiner.apply(ratios, categories)
        return ratios

    def shares(self, name: str, ratios: Scores, categories: Categories) -> dict[str, float]:
        """The terms that add up to the mean of a system's or combination's ratios."""
        terms = {name: ratios[name]}
        if name in self.combinations:
            terms = self.combinations[name].shares(ratios, categories)
        return {system: float(np.nan_to_num(term).mean()) for system, term in terms.items()}
