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
        if _is_clean(recording):
            sources[recording.speaker].append(recording)

    kept = []
    for own in sources.values():
        own.sort(key=lambda recording: _hash(recording.id, seed))
        candidates = [_copy(source, kinds, turn, seed) for turn in range(copies) for source in own]
        kept += _alternate_kinds(candidates)[:max_per_speaker]
    return sorted((_shortened(copy, max_seconds) for copy in kept), key=lambda copy: copy.id)


def varied(
    recordings: Iterable[Recording], kinds: Sequence[str], copies: int, lengths: Sequence[float]
) -> list[Recording]:
    """Copies through `kinds` in turn, each cut to one of those `lengths` that it has room for.

    A recording that is not clean keeps its channel.
    """
    made = []
    for source in recordings:
        seconds = _seconds(source)
        shorter = [length for length in lengths if length < seconds]
        for turn in range(copies if seconds else 0):
            copy = _copy(source, kinds if _is_clean(source) else [CLEAN], turn, seed=0)
            if shorter:
                length = shorter[_hash(copy.id, 1) % len(shorter)]
                copy = _cut(copy, round((seconds - length) * _hash(copy.id, 2) / 2**32, 2), length)
            made.append(copy)
    return sorted(made, key=lambda copy: copy.id)


def _is_clean(recording: Recording) -> bool:
    return (recording.labels.get("channel") or CLEAN) == CLEAN and not recording.effect


def _copy(source: Recording, kinds: Sequence[str], turn: int, seed: int) -> Recording:
    kind = kinds[(_hash(source.id, seed) + turn) % len(kinds)]
    key = f"{source.id}-{kind}{turn}"
    labels = {**source.labels, "speaker": source.speaker, "original": source.id}
    if kind == CLEAN:
        return with_channel(replace(source, id=key, labels=labels))
    labels["channel"] = kind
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
    return copy if most is None or _seconds(copy) <= most else _cut(copy, 0, most)


def _cut(copy: Recording, offset: float, seconds: float) -> Recording:
    labels = {name: value for name, value in copy.labels.items() if name != "text"}
    start = copy.start + offset
    return replace(copy, start=start, end=start + seconds, seconds=seconds, labels=labels)


def _seconds(recording: Recording) -> float:
    from voxcue.audio.loading import duration

    return duration(recording)


def _hash(key: str, seed: int) -> int:
    return xxhash.xxh32_intdigest(key.encode(), seed)
