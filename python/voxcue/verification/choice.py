"""Dev's choice among a back end untrained, that back end trained, and its rival.

Each must be clearly better than the simpler ones before it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from voxcue.arrays import load_arrays, save_arrays
from voxcue.backends.base import Verifier
from voxcue.combination.selection import is_clearly_better
from voxcue.combination.trials import ScoredTrials
from voxcue.engine.settings import SystemSettings
from voxcue.engine.tables import ConfTable
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import Side
from voxcue.verification.system import Reader, System

UNTRAINED = "untrained"

Train = Callable[[System, Path], object]
"""Fills a folder with a system's models and cohorts."""


class Candidate(NamedTuple):
    scorer: Scorer
    verify: ConfTable
    is_trained: bool = True


@dataclass(frozen=True)
class Dev:
    plan: Plan
    sides: Mapping[str, Side]
    key: ScoredTrials
    read: Reader

    def best(self, candidates: list[Candidate]) -> Candidate:
        if len(candidates) == 1:
            return candidates[0]
        scores = {
            str(place): each.scorer.scores(self.plan, self.sides, self.read)
            for place, each in enumerate(candidates)
        }
        scored, (best, *others) = replace(self.key, scores=scores), scores
        for other in others:
            best = other if is_clearly_better(other, best, scored) else best
        return candidates[int(best)]


def has_choice(table: SystemSettings) -> bool:
    return _can_go_untrained(System.of("", table)) or len(_back_ends(table)) > 1


def candidates(name: str, table: SystemSettings, train: Train, scratch: Path) -> list[Candidate]:
    """The simplest first, each in a subfolder of `scratch`."""
    found = []
    for place, verify in enumerate(_back_ends(table)):
        system = System.of(name, replace(table, verify=verify))
        train(system, scratch / str(place))
        found.append(Candidate(Scorer(system, scratch / str(place)), verify))
    first = found[0].scorer
    if not _can_go_untrained(first.system):
        return found
    for owner in first.system.streams:
        model = first.system.verifier.untrained(load_arrays(first.folder / owner / "model"))
        save_arrays(scratch / UNTRAINED / owner / "model", model)
    return [Candidate(replace(first, folder=scratch / UNTRAINED), table.verify, False), *found]


def _back_ends(table: SystemSettings) -> list[ConfTable]:
    has_rival = table.rival and table.rival != table.verify
    return [table.verify, table.rival] if has_rival else [table.verify]


def _can_go_untrained(system: System) -> bool:
    return type(system.verifier).untrained is not Verifier.untrained
