"""How far a detector's evidence counts on speech that is unlike its training."""

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.classification.examples import Heard
from voxcue.combination.caution import trust_at
from voxcue.models.conditions import conditions, train_conditions

RANK, NUISANCES = 64, 3
FEWEST_ROWS = 20


def train_familiarity(heard: Heard, speakers: Array) -> Arrays:
    rows, vectors = _vectors(heard)
    if len(rows) < FEWEST_ROWS:
        return {}
    return train_conditions(vectors, heard.seconds[rows], speakers[rows], RANK, NUISANCES)


def trust(model: Arrays, heard: Heard) -> Array:
    """The share of each recording's evidence that counts."""
    excess, (rows, vectors) = np.zeros(len(heard.seconds)), _vectors(heard)
    if model and rows:
        excess[rows] = conditions(model, vectors, heard.seconds[rows])[:, 0].clip(min=0)
    return trust_at(excess)


def _vectors(heard: Heard) -> tuple[list[int], Array]:
    rows = [n for n, own in enumerate(heard.conditions) if own is not None and heard.seconds[n]]
    return rows, np.array([heard.conditions[row] for row in rows], np.float32)
