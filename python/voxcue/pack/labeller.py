"""A pack's detectors of labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.classification.detector import DESCRIPTION, Detector
from voxcue.engine.pipeline import Pipeline
from voxcue.pack.front_end import FrontEnd
from voxcue.pack.layout import DETECTORS, STREAMS, Contents
from voxcue.pack.skipped import Skipped


@dataclass(frozen=True)
class Labeller:
    contents: Contents
    pipeline: Pipeline

    @classmethod
    def of(cls, contents: Contents) -> Labeller:
        return cls(contents, Pipeline(contents.settings, contents.folder / STREAMS))

    @property
    def labels(self) -> list[str]:
        paths = (name.split("/") for name in self.contents.documents)
        return sorted(path[1] for path in paths if path[-1] == DESCRIPTION)

    def detector(self, label: str) -> Detector:
        """Without the systems whose models cannot be had."""
        contents, home = self.contents, f"{DETECTORS}/{label}"
        contents.checksums.verify_under(DETECTORS, [label])
        whole = Detector.load(contents.folder / home, contents.documents[f"{home}/{DESCRIPTION}"])
        lost = [s.name for s in whole.systems if not contents.can_make([s.representation])]
        return whole.without(lost)

    def classify(
        self, label: str, recordings: Sequence[Recording], jobs: int
    ) -> tuple[Sequence[str], Array, Skipped]:
        detector, skipped = self.detector(label), []
        self.contents.verify_streams(detector.streams)
        rows: dict[str, Array] = {}
        for features in FrontEnd(self.pipeline, detector.streams).batches(recordings, jobs):
            ids = list(features.sides)
            rows.update(zip(ids, detector.log_odds(features.tables, ids), strict=True))
            skipped += features.skipped
        return detector.classes, np.array([rows[r.id] for r in recordings]), skipped
