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
    plans = {
        way: _both_ways(plan) if way else plan for way in {s.symmetric for s in systems.values()}
    }
    places, blocks = [], []
    for way, directed in plans.items():
        for number, (trials, own) in enumerate(directed.blocks()):
            genders = model_genders(own, sides)
            for folder, system in systems.items():
                if system.symmetric == way:
                    places.append(trials)
                    blocks.append(Block(system, folder, number, own, genders))
    scores = {s.name: np.empty(len(plans[s.symmetric]), np.float32) for s in systems.values()}
    for block, trials, found in zip(blocks, places, run(blocks), strict=True):
        scores[block.system.name][trials] = found
    return {name: _mean_of_ways(own, plan) for name, own in scores.items()}


def _both_ways(plan: Plan) -> Plan:
    """All trials, then those that enrol one recording again, with enrolment and test swapped."""
    pairs = _one_against_one(plan)
    if not pairs.any():
        return plan
    tests, enrol = np.unique(plan.test[pairs], return_inverse=True)
    models, test = np.unique(plan.enrol[pairs], return_inverse=True)
    groups, test_ids = [(plan.test_ids[t],) for t in tests], [plan.groups[m][0] for m in models]
    return Plan.joined([plan, Plan(groups, test_ids, enrol, test)])


def _mean_of_ways(scores: Array, plan: Plan) -> Array:
    forth, back = np.split(scores, [len(plan)])
    if len(back):
        pairs = _one_against_one(plan)
        # Unlike a sum, fmin and fmax pass over a way that has no score.
        forth[pairs] = (np.fmin(forth[pairs], back) + np.fmax(forth[pairs], back)) / 2
    return forth


def _one_against_one(plan: Plan) -> Array:
    return np.array([len(group) == 1 for group in plan.groups])[plan.enrol]
