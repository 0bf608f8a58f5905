"""The ways in which one person gets into two splits under two names."""

import hashlib
import math
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.checks import audio_problems
from voxcue.errors import examples

Member = tuple[str, Recording]
"""A recording, after the name of the part that it belongs to."""


def unnamed_speakers(recordings: Sequence[Recording]) -> list[str]:
    """Each such recording would pass for a speaker of its own."""
    unnamed = [r.id for r in recordings if "speaker" not in r.labels]
    if len(unnamed) in (0, len(recordings)):
        return []
    return [
        f"{len(unnamed)} recordings have no speaker, though others have ({examples(unnamed)}): "
        "fill in their `speaker` cells, or move them into their speakers' folders"
    ]


def parts(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    """The splits or, where there are none, the speakers, whom a run may split in any way."""
    found = defaultdict(list)
    for r in recordings:
        if "split" in r.labels or "speaker" in r.labels:
            found[r.labels.get("split", "").lower() or f"speaker {r.speaker}"].append(r)
    return found


def shared_audio(parts: Mapping[str, Sequence[Recording]]) -> Iterator[str]:
    """One stretch of one file, or of its byte-for-byte copy, in two of `parts`."""
    groups = [[(name, recording) for name, own in parts.items() for recording in own]]
    for fingerprint in (_size, _excerpt, _digest):  # each reads more, of fewer files
        groups = [alike for group in groups for alike in _alike(group, fingerprint)]
    for group in groups:
        pairs = (
            (part, one, other_part, other)
            for (part, one), (other_part, other) in combinations(group, 2)
            if part != other_part and _overlap(one, other)
        )
        # Empty and silent files are all alike, and are skipped anyway.
        if (pair := next(pairs, None)) and not any(audio_problems(pair[1])):
            part, one, other_part, other = pair
            yield (
                f"{one.name} of {part} and {other.name} of {other_part} are the same audio: "
                "remove one"
            )


def _alike(members: list[Member], fingerprint: Callable[[Path], Hashable]) -> list[list[Member]]:
    """The groups of one fingerprint that span several parts."""
    marks: dict[str, Hashable] = {}
    groups = defaultdict(list)
    for part, r in members:
        if r.source not in marks:
            is_file = not r.is_command and os.path.isfile(r.source)  # noqa: PTH113
            marks[r.source] = fingerprint(Path(r.source)) if is_file else r.source
        groups[marks[r.source]].append((part, r))
    return [group for group in groups.values() if len({part for part, _ in group}) > 1]


def _size(path: Path) -> int:
    return path.stat().st_size


def _excerpt(path: Path) -> int:
    with path.open("rb") as file:
        file.seek(_size(path) // 2)
        return hash(file.read(1024))


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _overlap(one: Recording, other: Recording) -> bool:
    """By most of the shorter: the turns of two people in one file may overlap a little."""
    if None not in (one.track, other.track) and one.track != other.track:
        return False
    ends = [r.end or math.inf for r in (one, other)]
    shorter = min(ends[0] - one.start, ends[1] - other.start)
    return min(ends) - max(one.start, other.start) >= shorter / 2
