"""Trials whose recordings hold several talkers.

Any of them may be the one in question, so a trial's likelihood ratio is the mean of theirs.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import examples
from voxcue.verification.plan import Plan

log = logging.getLogger(__name__)


class Turn(NamedTuple):
    """In seconds from the recording's start."""

    start: float
    end: float


@dataclass(frozen=True)
class Talker:
    key: str
    """Of their features: the recording's id, if they are alone in it."""
    turns: Sequence[Turn]
    voice: Array | None = field(default=None, compare=False, repr=False)


Talkers = Mapping[str, Sequence[Talker]]
"""By recording. One that was not looked into, or has no speech, has none."""


def key_of(recording: str, number: int) -> str:
    """No id holds a space."""
    return f"{recording} {number}"


def recording_of(key: str) -> str:
    return key.split()[0]


def keys_of(recording: str, talkers: Talkers) -> list[str]:
    return [talker.key for talker in talkers.get(recording, ())] or [recording]


def enrolments_of(group: Sequence[str], talkers: Talkers) -> list[tuple[str, ...]]:
    """Who may be meant: any talker of a lone recording, or the voice that several share."""
    if len(group) == 1:
        return [(key,) for key in keys_of(group[0], talkers)]
    chosen = zip(group, shared_voice([talkers.get(key, ()) for key in group]), strict=True)
    return [tuple(keys_of(key, talkers)[n] for key, n in chosen if n is not None)]


def shared_voice(recordings: Sequence[Sequence[Talker]]) -> Iterator[int | None]:
    """Which talker of each of a speaker's recordings is most like someone in the others.

    None where the others cannot tell, since the wrong voice would do more harm than no voice.
    """
    voices = [np.array([t.voice for t in own if t.voice is not None]) for own in recordings]
    for own in voices:
        if len(own) < 2:
            yield 0
        elif likeness := [(own @ v.T).max(axis=1) for v in voices if v is not own and len(v)]:
            yield int(np.sum(likeness, axis=0).argmax())
        else:
            yield None


def mention_voices(talkers: Talkers) -> None:
    """Name the recordings of an enrolment that hold more than its speaker."""
    if several := sorted(key for key, own in talkers.items() if len(own) > 1):
        log.warning(
            "the enrolment has more than one voice in %s: cut out the speaker's turns, or add a "
            "recording of them alone, to be sure who is meant",
            examples(several),
        )


def mean_ratios(ratios: Array, counts: Array) -> Array:
    """The log of the mean likelihood ratio of each run of so many rows. NaN is no evidence."""
    if len(ratios) == len(counts):
        return ratios
    starts = counts.cumsum() - counts
    means = (np.logaddexp.reduceat(np.nan_to_num(ratios), starts).T - np.log(counts)).T
    unknown = np.logical_and.reduceat(np.isnan(ratios), starts)
    return np.where(unknown, np.nan, means).astype(ratios.dtype)


@dataclass(frozen=True)
class ByTalker:
    """A plan with a trial for each pair of talkers."""

    plan: Plan
    pairs: Array
    """How many of its trials, one after another, each trial of the first plan became."""

    @classmethod
    def of(cls, plan: Plan, talkers: Talkers) -> ByTalker:
        if all(len(own) < 2 for own in talkers.values()):
            return cls(plan, np.broadcast_to(1, len(plan)))
        models = [enrolments_of(group, talkers) for group in plan.groups]
        tests = [keys_of(key, talkers) for key in plan.test_ids]
        (model_first, model_count), (test_first, test_count) = _places(models), _places(tests)
        pairs = model_count[plan.enrol] * test_count[plan.test]
        enrol, test = plan.enrol.repeat(pairs), plan.test.repeat(pairs)
        pair = np.arange(len(test)) - (pairs.cumsum() - pairs).repeat(pairs)
        of_model, of_test = np.divmod(pair, test_count[test])
        left_out = {
            int(model_first[model]) + each: keys_of(key, talkers)[0]
            for model, key in plan.left_out.items()
            for each in range(model_count[model])
        }
        places = model_first[enrol] + of_model, test_first[test] + of_test
        return cls(Plan(list(chain(*models)), list(chain(*tests)), *places, left_out), pairs)

    def mean(self, ratios: Array) -> Array:
        return mean_ratios(ratios, self.pairs)


def _places(lists: Sequence[Sequence[object]]) -> tuple[Array, Array]:
    """Where each list starts once they are chained, and its length."""
    counts = np.array([len(each) for each in lists])
    return counts.cumsum() - counts, counts
