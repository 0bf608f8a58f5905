"""More training data: copies of clean recordings, to be heard through simulated channels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import xxhash

from voxcue.audio.recording import Recording

CLEAN = "clean"
"""The channel of a recording as it is, where the corpus names none."""


def with_channel(recording: Recording) -> Recording:
    """Without a class for the corpus itself, a detector would know only the copies' channels."""
    channel = recording.labels.get("channel") or recording.effect.partition(":")[0] or CLEAN
    return replace(recording, labels={**recording.labels, "channel": channel})


def augmented(
    recordings: Iterable[Recording],
    kinds: Sequence[str],
    copies: int,
    seed: int,
    max_seconds: float | None = None,
    max_per_speaker: int | None = None,
) -> list[Recording]:
    """`copies` copies of each clean recording, taking `kinds` in turn, sorted by id.

    A copy depends on its recording and the seed alone. `max_seconds` keeps only the start of a long
    recording. `max_per_speaker` keeps that many of a speaker's copies, spread over their recordings
    and balanced among the kinds.
    """
    sources: dict[str, list[Recording]] = defaultdict(list)
    for recording in recordings:
        if (recording.labels.get("channel") or CLEAN) == CLEAN and not recording.effect:
            sources[recording.speaker].append(recording)

    kept = []
    for own in sources.values():
        own.sort(key=lambda recording: _hash(recording.id, seed))
        candidates = [
            _copy(source, kinds[(_hash(source.id, seed) + turn) % len(kinds)], turn, seed)
            for turn in range(copies)
            for source in own
        ]
        kept += _alternate_kinds(candidates)[:max_per_speaker]
    return sorted((_shortened(copy, max_seconds) for copy in kept), key=lambda copy: copy.id)


def _copy(source: Recording, kind: str, turn: int, seed: int) -> Recording:
    key = f"{source.id}-{kind}{turn}"
    labels = {**source.labels, "speaker": source.speaker, "original": source.id, "channel": kind}
    return replace(source, id=key, effect=f"{kind}:{_hash(key, seed)}", labels=labels)


def _alternate_kinds(copies: list[Recording]) -> list[Recording]:
    """The first copy of every kind, then the second of every kind, and so on."""
    seen: dict[str, int] = defaultdict(int)
    rank = {}
    for copy in copies:
        seen[copy.labels["channel"]] += 1
        rank[copy.id] = seen[copy.labels["channel"]]
    return sorted(copies, key=lambda copy: rank[copy.id])


def _shortened(copy: Recording, most: float | None) -> Recording:
    if most is None:
        return copy
    if copy.end is not None:
        seconds = copy.end - copy.start
    else:
        from voxcue.audio.loading import duration

        seconds = copy.seconds or duration(copy)
    if seconds <= most:
        return copy
    labels = {name: value for name, value in copy.labels.items() if name != "text"}
    return replace(copy, end=copy.start + most, seconds=most, labels=labels)


def _hash(key: str, seed: int) -> int:
    return xxhash.xxh32_intdigest(key.encode(), seed)
