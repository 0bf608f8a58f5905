"""A back end's training must earn its place on dev, against the same back end untrained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from voxcue.arrays import load_arrays, save_arrays
from voxcue.combination.selection import is_clearly_better
from voxcue.combination.trials import ScoredTrials
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import Side
from voxcue.verification.system import Reader, System

UNTRAINED = "untrained"
"""An empty file that marks a system's folder where the training was dropped."""


@dataclass(frozen=True)
class Baseline:
    plan: Plan
    sides: Mapping[str, Side]
    key: ScoredTrials
    read: Reader

    def is_beaten(self, system: System, folder: Path) -> bool:
        """By the system that is trained in `folder`, with its cohort."""
        plain = folder / UNTRAINED
        for owner in system.streams:
            model = system.verifier.untrained(load_arrays(folder / owner / "model"))
            save_arrays(plain / owner / "model", model)
        scores = {
            name: Scorer(system, place).scores(self.plan, self.sides, self.read)
            for name, place in (("trained", folder), (UNTRAINED, plain))
        }
        return is_clearly_better("trained", UNTRAINED, replace(self.key, scores=scores))
