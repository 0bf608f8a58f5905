"""Calibrates and combines the systems on dev, as the settings' `[combination.*]` tables ask."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.combiner import Combination, Recipe, ScoredTrials, calibrate
from voxcue.combination.logistic import Penalties
from voxcue.combination.selection import best_systems, with_best_shrinkage
from voxcue.engine.jobs import Jobs
from voxcue.engine.settings import Settings, filled
from voxcue.verification.fusion import FUSION_FILE, Fusion


@dataclass(frozen=True)
class TrainedFusion:
    fusion: Fusion
    recipes: Mapping[str, Recipe]
    held_out: Mapping[str, Array]
    """Each combination's ratios on dev, cross-fitted."""

    def save(self, folder: Path) -> None:
        self.fusion.save(folder / FUSION_FILE)
        recipes = {name: asdict(recipe) for name, recipe in self.recipes.items()}
        (folder / "recipes.json").write_text(json.dumps(recipes, indent=1), encoding="utf-8")
        np.save(folder / "held_out.npy", np.array([self.held_out[name] for name in recipes]))

    @classmethod
    def load(cls, folder: Path) -> "TrainedFusion":
        plain = json.loads((folder / "recipes.json").read_text(encoding="utf-8"))
        recipes = {
            name: Recipe(**{**recipe, "penalties": Penalties(**recipe["penalties"])})
            for name, recipe in plain.items()
        }
        held_out = dict(zip(recipes, np.load(folder / "held_out.npy"), strict=True))
        return cls(Fusion.load(folder / FUSION_FILE), recipes, held_out)

    def on_dev(self, raw: ScoredTrials) -> ScoredTrials:
        """With every system calibrated, and every combination cross-fitted."""
        calibrated = self.fusion.calibrated(raw.scores, raw.categories)
        return replace(raw, scores={**calibrated, **self.held_out})


def train_fusion(settings: Settings, raw: ScoredTrials, jobs: Jobs) -> TrainedFusion:
    # A score file from elsewhere is a family of its own: a pack scores without it.
    about = {name: settings.get(f"system.{name}", {"family": name}) for name in raw.scores}
    combinations: dict[str, Combination] = {}
    recipes: dict[str, Recipe] = {}
    held_out: dict[str, Array] = {}
    fusion = Fusion(
        {name: calibrate(own, raw.is_target) for name, own in raw.scores.items()},
        [name for name, table in about.items() if table.get("asr")],
        [name for name, table in about.items() if table.get("part")],
        combinations,
    )
    trained = TrainedFusion(fusion, recipes, held_out)

    # Those that count as systems come first, since their cross-fitted ratios feed the others.
    for as_systems in (True, False):
        tables = {
            name: {**settings["combiner"], **table}
            for name, table in settings["combination"].items()
            if table.get("system", False) == as_systems and set(table.get("of", ())) <= {*about}
        }
        dev = trained.on_dev(raw)
        calls = [(_recipe(name, table, about), dev, table) for name, table in tables.items()]
        for name, result in zip(tables, jobs.map("combine", _train, calls), strict=True):
            recipes[name], combinations[name], held_out[name] = result
            if as_systems:
                about[name] = {**about[recipes[name].systems[0]], "part": False}
    return trained


def _recipe(name: str, table: Mapping[str, Any], about: Mapping[str, Mapping[str, Any]]) -> Recipe:
    systems = table.get("of") or [system for system in about if not about[system].get("part")]
    families = defaultdict(list)
    for system in systems:
        if family := about[system].get("family", "asr" if about[system].get("asr") else ""):
            families[family].append(system)
    return Recipe(
        systems,
        table["side_information"],
        list(families.values()),
        table["method"],
        filled(Penalties, table["penalties"], f"[combination.{name}] penalties"),
        table["prior"],
    )


def _train(
    recipe: Recipe, dev: ScoredTrials, table: Mapping[str, Any]
) -> tuple[Recipe, Combination, Array]:
    if "best" in table:
        recipe = replace(recipe, systems=best_systems(recipe, dev, table["best"]))
    recipe, held_out = with_best_shrinkage(recipe, dev, table["shrinkage"])
    return recipe, Combination.train(recipe, dev), held_out
