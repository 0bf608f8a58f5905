"""The contracts of the two kinds of back end.

Subclasses are frozen dataclasses whose fields are the settings in a system's `verify` or
`classify` table. What they learn is plain arrays, so that a model pack can hold it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.kaldi.archives import Value


@dataclass(frozen=True)
class Verifier:
    """Turns enrolments and tests into rows whose inner product is the score."""

    def train(self, values: Sequence[Value], recordings: Sequence[Recording]) -> Arrays:
        """Learn from the whole background how to `prepare`."""
        return {}

    def untrained(self, model: Arrays) -> Arrays:
        """If there is one, a model of that size that learnt nothing. Dev then chooses."""
        raise NotImplementedError

    def prepare(self, model: Arrays, values: Sequence[Value]) -> Array:
        """One compensated row per recording: the work that enrolment and test share."""
        raise NotImplementedError

    def fit_impostors(self, impostors: Array) -> Arrays:
        """More arrays for the model, from prepared recordings that are not in the cohort."""
        return {}

    def enrol(self, model: Arrays, prepared: Array, groups: Sequence[Sequence[int]]) -> Array:
        """One row per group of rows of `prepared`."""
        raise NotImplementedError

    def probe(self, model: Arrays, prepared: Array) -> Array:
        """One row per test."""
        return prepared


@dataclass(frozen=True)
class Classifier:
    """Scores each class of a label; higher is likelier."""

    is_absolute: ClassVar[bool] = False
    """Whether a class's score says how well it fits, whichever other classes there are."""

    def train(self, values: Sequence[Value], classes: Array, speakers: Array) -> Arrays:
        """`classes` numbers each value's class from 0, and `speakers` its speaker."""
        raise NotImplementedError

    def score(self, model: Arrays, values: Sequence[Value]) -> Array:
        """A row per value and a column per class."""
        raise NotImplementedError
