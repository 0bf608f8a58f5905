"""The prosodic weight transform: how often each Gaussian of many small GMMs is visited."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxcue.arrays import Array
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.models.gmm_bank import Bank
from voxcue.ranges import Count, Limits, NonNegative
from voxcue.representations.events import EventGmms, Events
from voxcue.streams.prosody import PAUSE, SYLLABLE


@dataclass(frozen=True)
class Weights(EventGmms):
    """Mean posteriors under a GMM for each measure and each pattern of syllables and pauses."""

    tokens: Stream
    gaussians: Annotated[tuple[Count, ...], Limits(min_length=1)] = (16, 32, 32)
    """For runs of one token, two tokens, and so on."""
    relevance: NonNegative = 10.0
    """How many runs' worth of the background's weights are mixed in."""

    def events(self, batch: Batch, key: str, bank: Bank | None) -> Events:
        return {
            f"{pattern} {measure}": runs[:, measure]
            for pattern, runs in runs_by_pattern(
                batch[self.tokens][key], len(self.gaussians)
            ).items()
            for measure in range(1 if pattern == "P" else runs.shape[1])
        }

    def size(self, dimensions: int) -> int:
        return self.gaussians[dimensions - 1]

    def summary(self, bank: Bank, events: Events) -> Array:
        weights = []
        for name, gmm in bank.items():
            if name in events:
                counts = gmm.moments(events[name], order=0)[:, 0] + self.relevance * gmm.weights
                weights.append(counts / counts.sum())
            else:
                weights.append(gmm.weights)
        return np.concatenate(weights)


def runs_by_pattern(tokens: Array, longest: int) -> dict[str, Array]:
    """Runs of tokens as [runs, measures, length], under names such as SPS, where P is a pause.

    The syllables of each word list also stand alone, under the list's number.
    """
    kinds, measures = tokens[:, 0].astype(int), tokens[:, 1:]
    runs = {f"L{kind}": measures[kinds == kind, :, None] for kind in set(kinds[kinds > SYLLABLE])}
    letters = np.where(kinds == PAUSE, "P", "S")
    for length in range(1, min(longest, len(tokens)) + 1):
        windows = sliding_window_view(measures, length, axis=0)
        patterns = sliding_window_view(letters, length).copy().view(f"U{length}")[:, 0]
        runs |= {str(pattern): windows[patterns == pattern] for pattern in np.unique(patterns)}
    return runs


@dataclass(frozen=True)
class Joined(Extractor):
    """Two vectors end to end."""

    first: Stream
    second: Stream

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, vector in batch[self.first].items():
            yield key, np.concatenate([vector, batch[self.second][key]])
