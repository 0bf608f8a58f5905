"""The one way from representations to scores, for the recipe and for packs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, model_genders
from voxcue.verification.system import Reader, System


class Block(NamedTuple):
    """One system on the trials of some of the models: a job's worth of work."""

    system: System
    folder: Path
    number: int
    plan: Plan
    genders: Sequence[str]

    def score(self, read: Reader) -> Array:
        return self.system.score(self.folder, self.plan, self.genders, read)


def score_trials(
    systems: Mapping[Path, System],
    plan: Plan,
    sides: Mapping[str, Side],
    run: Callable[[Sequence[Block]], Iterable[Array]],
) -> dict[str, Array]:
    """Each system's normalised scores, given the folder that it was trained into.

    `run` scores the blocks: a pack does so in turn, and the recipe as a job array.
    """
    places, blocks = [], []
    for number, (trials, own) in enumerate(plan.blocks()):
        genders = model_genders(own, sides)
        for folder, system in systems.items():
            places.append(trials)
            blocks.append(Block(system, folder, number, own, genders))
    scores = {system.name: np.empty(len(plan), np.float32) for system in systems.values()}
    for block, trials, found in zip(blocks, places, run(blocks), strict=True):
        scores[block.system.name][trials] = found
    return scores
