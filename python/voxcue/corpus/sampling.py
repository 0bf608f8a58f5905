"""Which recordings of a large set to learn from."""

from collections import Counter
from collections.abc import Sequence

import xxhash

from voxcue.audio.recording import Recording

AT_A_TIME = 4
"""Recordings of one speaker. With fewer, a sample would not show how a voice varies."""


def sample(recordings: Sequence[Recording], most: int) -> list[Recording]:
    """The first `most` by `in_turns`, in the order given."""
    if len(recordings) <= most:
        return list(recordings)
    taken = {recording.id for recording in in_turns(recordings)[:most]}
    return [recording for recording in recordings if recording.id in taken]


def in_turns(recordings: Sequence[Recording]) -> list[Recording]:
    """Speakers in a random order, each giving a few recordings, of different sessions if it can.

    A recording's augmented copies follow it, since channels are learnt from their differences.
    """
    originals = sorted({r.original: r for r in recordings}.values(), key=lambda r: _lot(r.original))
    in_session = _numbered([(r.speaker, r.labels.get("session")) for r in originals])
    originals = [originals[n] for n in sorted(range(len(originals)), key=in_session.__getitem__)]
    turns = _numbered([r.speaker for r in originals])
    places = {
        r.original: (turn // AT_A_TIME, _lot(r.speaker), turn)
        for r, turn in zip(originals, turns, strict=True)
    }
    return sorted(recordings, key=lambda r: (places[r.original], r.id != r.original, r.id))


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
