"""Closed-set speaker identification in a simulated room, from the benchmark's clean sides."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice, zip_longest
from pathlib import Path

from voxcue.audio.loading import duration
from voxcue.audio.recording import Recording
from voxcue.engine.recipe_settings import DistanceDesign, RecipeSettings
from voxcue.errors import VoxcueError
from voxcue.prepare import benchmark
from voxcue.prepare.layout import Corpus

Sessions = Sequence[Sequence[Recording]]
"""A speaker's clean sides by session, the session with most speech first."""

NEARLY = 0.75
"""The share of a length that a whole side needs to stand for it."""


def prepare(folder: Path) -> Corpus:
    design = RecipeSettings.load(Path("settings.json")).distance
    return rearrange(benchmark.prepare(folder).sets, design)


def rearrange(sets: Mapping[str, list[Recording]], design: DistanceDesign) -> Corpus:
    """The sets `distance` and `background`, and those of the recognisers."""
    sides = [r for name in ("dev", "eval", "train") for r in sets.get(name, []) if r.end is None]
    chosen = dict(islice(_with_two_sessions(sides), design.speakers))
    if len(chosen) < 2:
        raise VoxcueError("verification/ needs two speakers with clean sides in two sessions")
    if len(chosen) < design.speakers:
        message = "%d speakers have clean sides in two sessions, not %d"
        logging.getLogger(__name__).warning(message, len(chosen), design.speakers)

    pieces = [piece for sessions in chosen.values() for piece in _pieces(sessions, design)]
    others = {
        name: [r for r in sets.get(name, []) if r.speaker not in chosen]
        for name in ("train", "asr_train")
    }
    return Corpus(
        {
            "distance": [_heard_at(feet, piece) for piece in pieces for feet in design.feet],
            "background": _background(others["train"], design),
            **_english(others["asr_train"], design),
            **{name: own for name, own in sets.items() if name.startswith("recognizer_")},
        }
    )


def _with_two_sessions(sides: Sequence[Recording]) -> Iterator[tuple[str, Sessions]]:
    speakers: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for side in filter(_is_clean, sides):
        speakers[side.speaker][side.labels.get("session", "")].append(side)
    for speaker, sessions in speakers.items():
        if len(sessions) > 1:
            yield speaker, sorted(sessions.values(), key=lambda own: -sum(map(duration, own)))


def _pieces(sessions: Sessions, design: DistanceDesign) -> Iterator[Recording]:
    """One session enrols. Tests come from the sides of the others in turn."""
    for side in sessions[0]:
        count = max(1, round(duration(side) / design.enrolment_piece))
        for index in range(count):
            yield _cut(side, index, duration(side) / count, use="enrol")
    tested = [side for turn in zip_longest(*sessions[1:]) for side in turn if side]
    for length in design.lengths:
        cuts = [
            _cut(side, index, length, use="test", length=str(length))
            for index in range(design.most_tests)
            for side in tested
            if duration(side) >= (index + 1 if index else NEARLY) * length
        ]
        yield from cuts[: min(design.most_tests, max(1, int(design.most_test_seconds / length)))]


def _background(sides: Sequence[Recording], design: DistanceDesign) -> list[Recording]:
    """Clean sides go into the room, to teach the channel compensation what distance does."""
    wideband = [side for side in sides if side.labels.get("channel") != "tel"]
    starts = [_cut(side, 0, design.background_seconds) for side in wideband]
    return [
        _heard_at(feet, side) if _is_clean(side) else side
        for side, feet in zip(starts, cycle(design.feet))
    ]


def _english(segments: Sequence[Recording], design: DistanceDesign) -> dict[str, list[Recording]]:
    """A set for each channel, spread over the speakers."""
    sets = {}
    for channel in ("clean", "tel", "far"):
        own = [r for r in segments if r.labels.get("channel") == channel]
        step = max(1, round(sum(map(duration, own)) / (60 * design.english_minutes)))
        sets[f"recognizer_en_{channel}"] = own[::step]
    return sets


def _cut(side: Recording, index: int, seconds: float, **labels: str) -> Recording:
    start, end = (round(min(duration(side), i * seconds), 2) for i in (index, index + 1))
    key = f"{side.id}-{round(seconds)}s{index}"
    labels = {**side.labels, "speaker": side.speaker, "piece": key, **labels}
    return replace(side, id=key, start=start, end=end, seconds=round(end - start, 2), labels=labels)


def _heard_at(feet: float, piece: Recording) -> Recording:
    labels = {**piece.labels, "distance": str(feet)}
    return replace(piece, id=f"{piece.id}-{feet}ft", effect=f"distance:{feet}", labels=labels)


def _is_clean(side: Recording) -> bool:
    return side.labels.get("channel", "clean") == "clean"
