"""Closed-set speaker identification in a simulated room, from the benchmark's clean sides."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice, zip_longest
from math import ceil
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
    """The sets `distance`, `long_enrolments` and `background`, and those of the recognisers."""
    sides = [r for name in ("dev", "eval", "train") for r in sets.get(name, []) if r.end is None]
    speakers = dict(_by_session(sides))
    returning = (pair for pair in speakers.items() if len(pair[1]) > 1)
    chosen = dict(islice(returning, design.speakers))
    if len(chosen) < 2:
        raise VoxcueError("verification/ needs two speakers with clean sides in two sessions")
    if len(chosen) < design.speakers:
        message = "%d speakers have clean sides in two sessions, not %d"
        logging.getLogger(__name__).warning(message, len(chosen), design.speakers)
    talkative = (pair for pair in speakers.items() if _is_long(pair[1][0], design))
    long = dict(islice(talkative, design.speakers))

    pieces = [piece for sessions in chosen.values() for piece in _pieces(sessions, design)]
    long_pieces = [piece for sessions in long.values() for piece in _long_pieces(sessions, design)]
    others = {
        name: [r for r in sets.get(name, []) if r.speaker not in chosen and r.speaker not in long]
        for name in ("train", "asr_train")
    }
    return Corpus(
        {
            "distance": [_heard_at(feet, piece) for piece in pieces for feet in design.feet],
            "long_enrolments": [_heard_at(design.long_feet, piece) for piece in long_pieces],
            "background": _background(others["train"], design),
            **_english(others["asr_train"], design),
            **{name: own for name, own in sets.items() if name.startswith("recognizer_")},
        }
    )


def _by_session(sides: Sequence[Recording]) -> Iterator[tuple[str, Sessions]]:
    speakers: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for side in filter(_is_clean, sides):
        speakers[side.speaker][side.labels.get("session", "")].append(side)
    for speaker, sessions in speakers.items():
        yield speaker, sorted(sessions.values(), key=lambda own: -sum(map(duration, own)))


def _is_long(session: Sequence[Recording], design: DistanceDesign) -> bool:
    """Whether it holds a long enrolment, and a side more to test."""
    return round(sum(map(duration, session[:-1])) / 60) >= design.long_minutes


def _pieces(sessions: Sessions, design: DistanceDesign) -> Iterator[Recording]:
    """One session enrols, and the others test."""
    yield from _enrolment(sessions[0], design.enrolment_seconds, design)
    for length in design.lengths:
        yield from _tests(sessions[1:], length, design, use="test")


def _long_pieces(sessions: Sessions, design: DistanceDesign) -> Iterator[Recording]:
    """The last side of the enrolment's own session tests too, saying if its speaker has others."""
    *earlier, last = sessions[0]
    yield from _enrolment(earlier, 60 * design.long_minutes, design)
    for test in _tests([[last]], design.enrolment_piece, design, use="own_session"):
        yield replace(test, labels={**test.labels, "returns": "yes" if sessions[1:] else "no"})
    yield from _tests(sessions[1:], design.enrolment_piece, design, use="test")


def _enrolment(
    sides: Sequence[Recording], seconds: float, design: DistanceDesign
) -> list[Recording]:
    """As much for every speaker: trigrams of more speech have the lower perplexity on anyone's."""
    pieces: list[Recording] = []
    for side in sides:
        count = max(1, round(duration(side) / design.enrolment_piece))
        for index in range(count):
            minute = int(len(pieces) * design.enrolment_piece // 60)
            place = {"turn": str(len(pieces) + 1), "minute": str(minute + 1)}
            pieces.append(_cut(side, index, duration(side) / count, use="enrol", **place))
    return pieces[: ceil(seconds / design.enrolment_piece)]


def _tests(sessions: Sessions, length: float, design: DistanceDesign, use: str) -> list[Recording]:
    """From the sessions' sides in turn."""
    sides = [side for turn in zip_longest(*sessions) for side in turn if side]
    cuts = [
        _cut(side, index, length, use=use, length=str(length))
        for index in range(design.most_tests)
        for side in sides
        if duration(side) >= (index + 1 if index else NEARLY) * length
    ]
    return cuts[: min(design.most_tests, max(1, int(design.most_test_seconds / length)))]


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
