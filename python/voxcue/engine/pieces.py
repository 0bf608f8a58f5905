"""How a set is cut into pieces, each of which gets a shard of every stream that it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from voxcue.audio.recording import Recording
from voxcue.corpus.sampling import in_turns
from voxcue.engine.pipeline import split, unlabelled
from voxcue.engine.stamps import fingerprint

USED_WHOLE = 8000
"""Recordings. Of a larger set, only a sample may be asked for."""
FIRST_TIER = 1000


@dataclass(frozen=True)
class Piece:
    recordings: Sequence[Recording]
    _states: dict[frozenset[str], str] = field(default_factory=dict)

    @cached_property
    def name(self) -> str:
        return fingerprint([recording.id for recording in self.recordings])[:8]

    def state(self, labels: frozenset[str]) -> str:
        """Of the recordings, their files and these labels. A process looks at them once."""
        if labels not in self._states:
            shown = [unlabelled(recording, tuple(labels)) for recording in self.recordings]
            self._states[labels] = fingerprint(shown)
        return self._states[labels]


def pieces_of(recordings: Sequence[Recording]) -> list[Piece]:
    return [Piece(batch) for tier in _tiers(recordings) for batch in split(tier)]


def _tiers(recordings: Sequence[Recording]) -> Iterator[Sequence[Recording]]:
    """Each doubles those before it, so that the pieces of any sample hold under twice its rows."""
    if len(recordings) <= USED_WHOLE:
        yield recordings
        return
    ordered, start, end = list(in_turns(recordings)), 0, FIRST_TIER
    while start < len(ordered):
        yield sorted(ordered[start:end], key=lambda recording: recording.id)
        start, end = end, 2 * end
