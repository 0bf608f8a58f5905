"""Which speech frames meet each constraint of the constrained GMM system."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.models.contours import covered
from voxcue.text.syllables import SHORTEST_PAUSE, Syllables

SYLLABLE_KINDS = ("with_n", "with_t", "with_labial", "monosyllables", "after_pause")


@dataclass(frozen=True)
class Constraints(Extractor):
    """A part per constraint, each a 0 or 1 per frame."""

    phones: Stream
    vad: Stream

    def part_names(self) -> tuple[str, ...]:
        return "nuclei", "onsets", "codas", *SYLLABLE_KINDS

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, phones in batch[self.phones].items():
            speech = batch[self.vad][key] > 0
            masks = {
                name: (covered(starts, ends, len(speech)) & speech).astype(np.float32)
                for name, (starts, ends) in constrained_regions(Syllables.of(phones)).items()
            }
            yield key, masks


def constrained_regions(syllables: Syllables) -> dict[str, tuple[Array, Array]]:
    """The start and end frames of the regions that meet each constraint."""
    start, nucleus, coda, end = syllables.edges
    whole_syllables = {
        "with_n": syllables.hold("N"),
        "with_t": syllables.hold("T"),
        "with_labial": syllables.hold("B", "P", "V", "F"),
        "monosyllables": np.bincount(syllables.words)[syllables.words] == 1,
        "after_pause": start - np.r_[-np.inf, end[:-1]] >= SHORTEST_PAUSE,
    }
    return {
        "nuclei": (nucleus, coda),
        "onsets": (start, nucleus),
        "codas": (coda, end),
        **{name: (start[chosen], end[chosen]) for name, chosen in whole_syllables.items()},
    }
