"""Less evidence from pairs that are more unfamiliar than most that dev has calibrated.

Strangers who share a line, an accent or a text sound alike, by an amount that a pack cannot know.
The constants were chosen with the benchmark's pack, on kinds of speech that it had not heard.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories, unfamiliarity
from voxcue.combination.evidence import doubt

HALVED = 0.2
"""The excess of unfamiliarity at which evidence counts for half."""
SHIFT = 7.0
"""The rise of strangers' log-likelihood ratios to expect from each unit of it."""
SQUARED_RATIO = 20
"""Of a typical trial, before doubt shrinks it."""
UNFAMILIAR = -0.1
"""Few pairs that are like the training data lie above this."""


def trust_at(excess: Array) -> Array:
    return 1 / (1 + (excess / HALVED) ** 2)


@dataclass(frozen=True)
class Caution:
    conditions: Mapping[str, str] = field(default_factory=dict)
    """By system, the stream that describes the conditions which move its scores."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """By stream, the unfamiliarity at which caution begins."""
    shift: float = SHIFT

    @classmethod
    def of(
        cls, conditions: Mapping[str, str], covered: Mapping[str, float], dev: Categories
    ) -> Caution:
        """`covered` is, by system, the share of dev's trials to leave as they are.

        Of systems that share a stream, the most cautious decides.
        """
        limits = {}
        for stream in dict.fromkeys(conditions.values()):
            share = min(covered[system] for system, own in conditions.items() if own == stream)
            if np.isfinite(measure := dev.measures.get(unfamiliarity(stream), ())).any():
                limits[stream] = float(np.nanquantile(measure, share))
        return cls({s: stream for s, stream in conditions.items() if stream in limits}, limits)

    def among(self, speakers: int) -> Caution:
        """Few dev speakers give small ratios, whose order the whole shift would drown."""
        return replace(self, shift=SHIFT / (1 + SQUARED_RATIO * doubt(speakers)))

    def trust(self, system: str, categories: Categories) -> Array:
        """The share of a system's evidence that counts, for each trial."""
        return trust_at(self._excess(system, categories))

    def apply(self, system: str, ratios: Array, categories: Categories) -> Array:
        shift = self.shift * self._excess(system, categories)
        return (ratios - shift) * self.trust(system, categories)

    def is_unfamiliar(self, categories: Categories) -> Array:
        """Whether both sides are unlike the training data, or lose a fifth of their evidence."""
        found = np.zeros(len(categories.cell), bool)
        for stream, limit in self.limits.items():
            own = categories.measures.get(unfamiliarity(stream), np.nan)
            found |= own > min(limit + HALVED / 2, UNFAMILIAR)
        return found

    def _excess(self, system: str, categories: Categories) -> Array:
        stream = self.conditions.get(system, "")
        if unfamiliarity(stream) not in categories.measures:
            return np.zeros(1, np.float32)
        return np.fmax(categories.measures[unfamiliarity(stream)] - self.limits[stream], 0)
