"""A back end's training must earn its place on dev, against the same back end untrained."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.combination.selection import is_clearly_better
from voxcue.combination.trials import ScoredTrials
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import score_trials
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

    def choose(self, system: System, folder: Path) -> None:
        """Leave in `folder` the trained model and its cohort, or else the untrained one alone."""
        trained = self._scores(system, folder)
        plain = folder / "plain"
        for owner in system.streams:
            model = system.verifier.untrained(load_arrays(folder / owner / "model"))
            save_arrays(plain / owner / "model", model)
        scores = {"trained": trained, UNTRAINED: self._scores(system, plain)}
        if not is_clearly_better("trained", UNTRAINED, replace(self.key, scores=scores)):
            for owner in system.streams:
                shutil.rmtree(folder / owner)
                (plain / owner).rename(folder / owner)
            (folder / UNTRAINED).touch()
        shutil.rmtree(plain)

    def _scores(self, system: System, folder: Path) -> Array:
        found = score_trials(
            {folder: system}, self.plan, self.sides, lambda own: (b.score(self.read) for b in own)
        )
        return found[system.name]
