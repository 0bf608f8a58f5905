"""From scores to log-likelihood ratios: every system calibrated, then every named combination."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories, is_foreign
from voxcue.combination.caution import Caution
from voxcue.combination.combiner import Combiner
from voxcue.combination.evidence import Bounds
from voxcue.combination.trials import Scores
from voxcue.errors import VoxcueError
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
    bounds: Mapping[str, Bounds] = field(default_factory=dict)
    """By system or combination. Packs of format 1 have none."""
    caution: Caution = field(default_factory=Caution)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Fusion:
        try:
            return cls.from_plain(json.loads(Path(path).read_text(encoding="utf-8")))
        except ValueError, LookupError, TypeError, AttributeError:
            raise VoxcueError(f"{path} is no combiner, or is damaged: save it again") from None

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Fusion:
        combinations = {k: Combiner.from_plain(v) for k, v in plain["combinations"].items()}
        bounds = {name: Bounds(*own) for name, own in plain["bounds"].items()}
        caution = Caution(**plain["caution"])
        return cls(**{**plain, "combinations": combinations, "bounds": bounds, "caution": caution})

    def save(self, path: str | os.PathLike[str]) -> None:
        combinations = {name: each.to_plain() for name, each in self.combinations.items()}
        plain = {**vars(self), "combinations": combinations, "caution": vars(self.caution)}
        write_text(Path(path), json.dumps(plain))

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
            own = scores * np.float32(scale) + np.float32(offset)
            ratios[system] = self.caution.apply(system, own, categories)
            if system in self.english_only:
                ratios[system][foreign] = np.nan
        return ratios

    def unbounded(
        self, raw: Scores, categories: Categories, names: Iterable[str]
    ) -> dict[str, Array]:
        """The ratios of `names` and all that feed them, as combiners take and give them."""
        ratios, needed = self.calibrated(raw, categories), self.needs(names)
        for name, combiner in self.combinations.items():
            if name in needed:
                ratios[name] = combiner.apply(ratios, categories, self.trust(name, raw, categories))
        return ratios

    def bounded(self, name: str, ratios: Array) -> Array:
        return self.bounds[name].apply(ratios) if name in self.bounds else ratios

    def ratios(self, raw: Scores, categories: Categories, names: Iterable[str]) -> dict[str, Array]:
        """Log-likelihood ratios of `names` and all that feed them; NaN for no evidence."""
        found = self.unbounded(raw, categories, names)
        return {name: self.bounded(name, found.pop(name)) for name in list(found)}

    def shares(self, name: str, raw: Scores, categories: Categories) -> dict[str, Array]:
        """The terms that add up to the ratios. A bound takes the same part of each."""
        ratios = self.unbounded(raw, categories, [name])
        terms, total = {name: ratios[name]}, np.nan_to_num(ratios[name])
        if name in self.combinations:
            terms = self.combinations[name].shares(
                ratios, categories, self.trust(name, raw, categories)
            )
        left = np.divide(self.bounded(name, total), total, np.ones(len(total)), where=total != 0)
        return {system: np.nan_to_num(term) * left for system, term in terms.items()}

    def trust(self, name: str, raw: Scores, categories: Categories) -> Array:
        """A combination's offset counts for as much as the most trusted system behind it."""
        trust = np.zeros(len(categories.cell), np.float32)
        for system in self.needs([name]).intersection(raw, self.calibrations):
            has_score = ~np.isnan(raw[system])
            trust = np.maximum(trust, has_score * self.caution.trust(system, categories))
        return trust
