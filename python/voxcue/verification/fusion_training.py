"""Calibrates and combines the systems on dev, as the settings' `[combination.*]` tables ask."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from voxcue.arrays import Array
from voxcue.combination.combiner import Combiner, CombinerOptions, calibrate
from voxcue.combination.fusion import Fusion
from voxcue.combination.logistic import Penalties
from voxcue.combination.selection import best_systems, with_best_shrinkage
from voxcue.combination.trials import ScoredTrials, Scores
from voxcue.engine.jobs import Jobs
from voxcue.engine.settings import Settings, filled


def train_fusion(settings: Settings, dev: ScoredTrials, jobs: Jobs) -> tuple[Fusion, Scores]:
    """And the ratios of dev itself, where each combination's are cross-fitted."""
    # A score file from elsewhere is a family of its own: a pack scores without it.
    about = {name: settings.get(f"system.{name}", {"family": name}) for name in dev.scores}
    combiners: dict[str, Combiner] = {}
    fusion = Fusion(
        {name: calibrate(own, dev.is_target) for name, own in dev.scores.items()},
        [name for name, table in about.items() if table.get("asr")],
        [name for name, table in about.items() if table.get("part")],
        combiners,
    )
    ratios = fusion.calibrated(dev.scores, dev.categories)

    # Those that count as systems come first, since their cross-fitted ratios feed the others.
    for as_systems in (True, False):
        tables = {
            name: {**settings["combiner"], **table}
            for name, table in settings["combination"].items()
            if table.get("system", False) == as_systems and set(table.get("of", ())) <= {*about}
        }
        known = replace(dev, scores=dict(ratios))
        calls = [(_options(name, table, about), known, table) for name, table in tables.items()]
        for name, result in zip(tables, jobs.map("combine", _train, calls), strict=True):
            combiners[name], ratios[name] = result
            if as_systems:
                about[name] = {**about[combiners[name].systems[0]], "part": False}
    return fusion, ratios


def _options(
    name: str, table: Mapping[str, Any], about: Mapping[str, Mapping[str, Any]]
) -> CombinerOptions:
    systems = table.get("of") or [system for system in about if not about[system].get("part")]
    families = defaultdict(list)
    for system in systems:
        if family := about[system].get("family", "asr" if about[system].get("asr") else ""):
            families[family].append(system)
    return CombinerOptions(
        systems,
        table["side_information"],
        list(families.values()),
        table["method"],
        filled(Penalties, table["penalties"], f"[combination.{name}] penalties"),
        table["prior"],
    )


def _train(
    options: CombinerOptions, dev: ScoredTrials, table: Mapping[str, Any]
) -> tuple[Combiner, Array]:
    if "best" in table:
        options = replace(options, systems=best_systems(options, dev, table["best"]))
    options, held_out = with_best_shrinkage(options, dev, table["shrinkage"])
    return Combiner.train(options, dev), held_out
