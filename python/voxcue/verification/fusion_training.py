"""Calibrates and combines the systems on dev, as the settings' `[combination.*]` tables ask."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from voxcue.arrays import Array
from voxcue.combination.caution import Caution
from voxcue.combination.combiner import Combiner
from voxcue.combination.evidence import Bounds
from voxcue.combination.fusion import Fusion
from voxcue.combination.logistic import Penalties
from voxcue.combination.regression import CombinerOptions, calibrate
from voxcue.combination.selection import best_systems, with_best_shrinkage
from voxcue.combination.trials import ScoredTrials, Scores
from voxcue.engine.jobs import Jobs
from voxcue.engine.recipe_settings import CombinationSettings, RecipeSettings


class Role(NamedTuple):
    """What fusion needs to know of a system."""

    family: str
    asr: bool = False
    part: bool = False
    conditions: str = ""


def train_combinations(
    settings: RecipeSettings, dev: ScoredTrials, jobs: Jobs
) -> tuple[Fusion, Scores]:
    """And the unbounded ratios of dev itself, where each combination's are cross-fitted."""
    roles = {
        name: Role(s.family or ("asr" if s.asr else ""), s.asr, s.part, s.conditions)
        for name, s in settings.system.items()
    }
    # A score file from elsewhere is a family of its own: a pack scores without it.
    about = {name: roles.get(name, Role(family=name)) for name in dev.scores}
    conditions = {name: own for name, role in about.items() if (own := role.conditions)}
    covered = {name: settings.system[name].covered for name in conditions}
    combiners: dict[str, Combiner] = {}
    fusion = Fusion(
        {name: calibrate(name, dev) for name in dev.scores},
        [name for name, role in about.items() if role.asr],
        [name for name, role in about.items() if role.part],
        combiners,
        caution=Caution.of(conditions, covered, dev.categories).among(dev.target_speakers),
    )
    ratios = fusion.calibrated(dev.scores, dev.categories)

    # Those that count as systems come first, since their cross-fitted ratios feed the others.
    for as_systems in (True, False):
        tables = {
            name: table
            for name, table in settings.combination.items()
            if table.system == as_systems and set(table.of) <= {*about}
        }
        known = replace(dev, scores=dict(ratios))
        calls = [(_options(table, about), known, table) for table in tables.values()]
        for name, result in zip(tables, jobs.map("combine", _train, calls), strict=True):
            combiners[name], ratios[name] = result
            if as_systems:
                about[name] = about[combiners[name].systems[0]]._replace(part=False)
    bounds = Bounds.of_each({name: ratios[name] for name in fusion.names}, dev)
    return replace(fusion, bounds=bounds), ratios


def _options(table: CombinationSettings, about: Mapping[str, Role]) -> CombinerOptions:
    systems = list(table.of) or [system for system in about if not about[system].part]
    families = defaultdict(list)
    for system in systems:
        if family := about[system].family:
            families[family].append(system)
    return CombinerOptions(
        systems,
        table.side_information,
        list(families.values()),
        table.method,
        Penalties(**vars(table.penalties)),
        table.prior,
        {system: own for system in systems if (own := about[system].conditions)},
        table.fallback,
    )


def _train(
    options: CombinerOptions, dev: ScoredTrials, table: CombinationSettings
) -> tuple[Combiner, Array]:
    if table.best:
        options = replace(options, systems=best_systems(options, dev, table.best))
    options, held_out = with_best_shrinkage(options, dev, table.shrinkage)
    return Combiner.train(options, dev), held_out
