"""What the back ends for speaker embeddings share."""

from collections.abc import Sequence
from dataclasses import dataclass

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Verifier

PRIOR_SPEAKERS = 12
"""A centre from so many speakers counts for half: it also holds what only they have in common."""


@dataclass(frozen=True)
class EmbeddingVerifier(Verifier):
    """Its `prepare` takes away a `centre`, if the model has one."""

    def centre(self, model: Arrays, values: Sequence[Array], speakers: int) -> Arrays:
        """What the model gains when it is adapted to another kind of speech."""
        rows = self.prepare({name: model[name] for name in model if name != "centre"}, values)
        return {"centre": rows.mean(axis=0) * speakers / (speakers + PRIOR_SPEAKERS)}


def group_sums(rows: Array, groups: Sequence[Sequence[int]]) -> Array:
    sums = rows[[group[0] for group in groups]]
    for place, group in enumerate(groups):
        if len(group) > 1:
            sums[place] = rows[list(group)].sum(axis=0)
    return sums
