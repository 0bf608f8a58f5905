"""Cepstra and speech decisions on each recording's own clock, for Kaldi's scripts."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Arrays
from voxcue.extractor import Batch, Extracted, Extractor, Stream


@dataclass(frozen=True)
class SourceFrames(Extractor):
    """Where other sounds were cut out, `feats` has the quietest frame and `vad` has 0."""

    cepstra: Stream
    vad: Stream
    kept: Stream

    def part_names(self) -> tuple[str, ...]:
        return "feats", "vad"

    def extract(self, batch: Batch, model: Arrays) -> Extracted:
        for key, cepstra in batch[self.cepstra].items():
            dropped = np.flatnonzero(batch[self.kept][key] == 0)
            places = np.minimum(dropped - np.arange(len(dropped)), len(cepstra))
            feats = np.insert(cepstra, places, cepstra[cepstra[:, 0].argmin()], axis=0)
            yield key, {"feats": feats, "vad": np.insert(batch[self.vad][key], places, 0)}
