"""Dev's choice among a back end untrained, that back end trained, and its rival.

Each must be clearly better than the simpler ones before it. The rival is tried without score
normalisation first, since PLDA that has learnt from many speakers only gains noise from it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from voxcue.arrays import Arrays, load_arrays, save_arrays
from voxcue.backends.base import Verifier
from voxcue.combination.selection import is_clearly_better
from voxcue.combination.trials import ScoredTrials
from voxcue.engine.settings import SystemSettings
from voxcue.engine.tables import ConfTable
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import Side
from voxcue.verification.system import Reader, System

Train = Callable[[System, Path], object]
"""Fills a folder with a system's models and cohorts."""


class Candidate(NamedTuple):
    scorer: Scorer
    verify: ConfTable
    is_trained: bool = True
    is_normalised: bool = True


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
        scorer = Scorer(system, scratch / str(place))
        if not place and _can_go_untrained(system):
            plain = _without_cohort(scorer, system.verifier.untrained)
            found.append(Candidate(plain, verify, is_trained=False, is_normalised=False))
        elif place and table.norm != "none":
            found.append(Candidate(_without_cohort(scorer, dict), verify, is_normalised=False))
        found.append(Candidate(scorer, verify))
    return found


def _without_cohort(scorer: Scorer, change: Callable[[Arrays], Arrays]) -> Scorer:
    folder = scorer.folder.with_suffix(".plain")
    for owner in scorer.system.streams:
        save_arrays(folder / owner / "model", change(load_arrays(scorer.folder / owner / "model")))
    return replace(scorer, folder=folder)


def _back_ends(table: SystemSettings) -> list[ConfTable]:
    has_rival = table.rival and table.rival != table.verify
    return [table.verify, table.rival] if has_rival else [table.verify]


def _can_go_untrained(system: System) -> bool:
    return type(system.verifier).untrained is not Verifier.untrained
