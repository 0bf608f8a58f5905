"""Which recordings of a large set to learn from."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import islice

import xxhash

from voxcue.audio.recording import Recording

AT_A_TIME = 4
"""Recordings of one speaker. With fewer, a sample would not show how a voice varies."""


def sample(recordings: Sequence[Recording], most: int) -> list[Recording]:
    """The first `most` by `in_turns`, in the order given."""
    if len(recordings) <= most:
        return list(recordings)
    taken = {recording.id for recording in islice(in_turns(recordings), most)}
    return [recording for recording in recordings if recording.id in taken]


def in_turns(recordings: Sequence[Recording]) -> Iterator[Recording]:
    """Speakers in a random order, each giving a few recordings, of different sessions if it can.

    A speaker's recordings are ordered only once they are reached, so a small sample is quick.
    """
    speakers = defaultdict(list)
    for recording in recordings:
        speakers[recording.speaker].append(recording)
    waiting = deque(_turns(speakers[name]) for name in sorted(speakers, key=_lot))
    while waiting:
        if turn := next(own := waiting.popleft(), None):
            yield from turn
            waiting.append(own)


def _turns(own: Sequence[Recording]) -> Iterator[list[Recording]]:
    """Augmented copies follow their recording, since channels are learnt from the differences."""
    versions = defaultdict(list)
    for recording in sorted(own, key=lambda r: (_lot(r.original), r.id != r.original, r.id)):
        versions[recording.original].append(recording)
    takes = list(versions.values())
    in_session = _numbered([take[0].labels.get("session") for take in takes])
    takes = [takes[n] for n in sorted(range(len(takes)), key=in_session.__getitem__)]
    for first in range(0, len(takes), AT_A_TIME):
        yield [recording for take in takes[first : first + AT_A_TIME] for recording in take]


def _numbered(keys: Sequence[object]) -> list[int]:
    """How often each has come before."""
    seen: Counter[object] = Counter()
    numbers = []
    for key in keys:
        numbers.append(seen[key])
        seen[key] += 1
    return numbers


def _lot(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode())
