"""What a detector learns from, and what it is given to decide on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.recording import Recording
from voxcue.kaldi.archives import Value

OTHER = "other"
"""An open task's answer for what is of none of its classes."""
SPEECH = "vad"
"""The stream that seconds of speech are counted in."""


@dataclass(frozen=True)
class Heard:
    """Of some recordings, in their order. A value is None where a stream has none."""

    values: Mapping[str, Sequence[Value]]
    """By system."""
    seconds: Array
    """Of speech."""
    conditions: Sequence[Value]
    """The vectors that tell unfamiliar speech."""

    def at(self, rows: Array) -> Heard:
        values = {name: [own[row] for row in rows] for name, own in self.values.items()}
        return Heard(values, self.seconds[rows], [self.conditions[row] for row in rows])


@dataclass(frozen=True)
class Examples:
    """Labelled recordings. Whatever is trained gets only row numbers of these."""

    recordings: Sequence[Recording]
    class_names: Sequence[str]
    classes: Array
    """Places in `class_names`, or the place after them for `OTHER`."""
    groups: Array
    """Numbers what folds keep together: as a rule, speakers."""
    corpora: Array
    """Numbers where rows come from."""
    heard: Heard

    @property
    def is_known(self) -> Array:
        return self.classes < len(self.class_names)

    def have_every_class(self, rows: Array | Sequence[int]) -> bool:
        return set(self.classes[rows]) >= set(self.classes[self.is_known])


def seconds_of(speech: Sequence[Value]) -> Array:
    """From values of `SPEECH`."""
    frames = [0 if decisions is None else np.sum(decisions) for decisions in speech]
    return np.array(frames, np.float32) / FRAMES_PER_SECOND
