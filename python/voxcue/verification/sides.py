"""What is known about each side of a trial, and the categories that a pair of sides falls in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector
from voxcue.combination.categories import Categories
from voxcue.engine.settings import SideInformation, SideKind, Trait
from voxcue.kaldi.archives import Table
from voxcue.verification.plan import Plan

SPEECH = "vad"
"""The stream that seconds of speech are counted in."""
TRAITS: tuple[str, ...] = get_args(Trait)
"""Each is told by the detector of the task of that name."""
KINDS: tuple[str, ...] = get_args(SideKind)
TRAITS_BEHIND = {
    "channel": ("channel",),
    "nativeness": ("nativeness", "english"),
    "language": ("english",),
}
ENGLISH_NAMES = ("en", "eng", "english")


@dataclass(frozen=True)
class Side:
    seconds: float
    """Of speech."""
    traits: Mapping[str, str]

    @classmethod
    def merged(cls, sides: Sequence["Side"]) -> "Side":
        """Several recordings of one speaker: each trait by their seconds of speech."""
        votes: dict[str, Counter[str]] = {}
        for side in sides:
            for trait, value in side.traits.items():
                votes.setdefault(trait, Counter())[value] += round(side.seconds * 100)
        traits = {trait: counts.most_common(1)[0][0] for trait, counts in votes.items()}
        return cls(sum(side.seconds for side in sides), traits)


def describe(
    recordings: Sequence[Recording],
    detectors: Mapping[str, Detector],
    tables: Mapping[str, Table],
    given: Sequence[str] = (),
) -> dict[str, Side]:
    """Traits are detected, but for those that are `given`, where a recording has their label."""
    speech = tables[SPEECH]
    ids = [recording.id for recording in recordings if recording.id in speech]
    detected: dict[str, dict[str, str]] = {recording.id: {} for recording in recordings}
    for trait, detector in detectors.items() if ids else ():
        for key, log_odds in zip(ids, detector.log_odds(tables, ids), strict=True):
            if log_odds.any():
                detected[key][trait] = detector.classes[int(log_odds.argmax())]
    sides = {}
    for recording in recordings:
        labelled = {trait: value for trait, value in _labelled(recording).items() if trait in given}
        seconds = float(np.sum(speech.get(recording.id, 0))) / FRAMES_PER_SECOND
        sides[recording.id] = Side(seconds, detected[recording.id] | labelled)
    return sides


def as_labelled(recording: Recording) -> Side:
    """Where no detector has heard it. Its whole length counts as speech, or else a minute."""
    stated = recording.seconds if recording.end is None else recording.end - recording.start
    return Side(stated or 60.0, _labelled(recording))


def _labelled(recording: Recording) -> dict[str, str]:
    given = {trait: value for trait in TRAITS if (value := recording.labels.get(trait))}
    if language := recording.labels.get("language"):
        is_english = language.lower().replace("_", "-").partition("-")[0] in ENGLISH_NAMES
        given["english"] = "english" if is_english else "other"
    return given


def model_sides(plan: Plan, sides: Mapping[str, Side]) -> list[Side]:
    return [Side.merged([sides[key] for key in group]) for group in plan.groups]


def model_genders(plan: Plan, sides: Mapping[str, Side]) -> list[str]:
    return [side.traits.get("gender", "") for side in model_sides(plan, sides)]


def categorise(plan: Plan, sides: Mapping[str, Side], options: SideInformation) -> Categories:
    def kinds(described: Sequence[Side], counts: Sequence[int]) -> tuple[list[Any], Any]:
        short = options.short_seconds
        keys = [
            (*sorted(side.traits.items()), ("short", side.seconds < short), ("many", count > 1))
            for side, count in zip(described, counts, strict=True)
        ]
        numbers = {key: number for number, key in enumerate(sorted(set(keys), key=str))}
        return [dict(key) for key in numbers], np.array([numbers[key] for key in keys])

    # Only targets are ever left out of an enrolment, so its size must not show that.
    whole = list(plan.whole_groups())
    enrolled = [
        replace(side, seconds=sum(sides[key].seconds for key in group))
        for side, group in zip(model_sides(plan, sides), whole, strict=True)
    ]
    models, model_kind = kinds(enrolled, [len(group) for group in whole])
    tests, test_kind = kinds([sides[key] for key in plan.test_ids], [1] * len(plan.test_ids))
    pairs = [_pair(m, t, options.language_classes) for m in models for t in tests]
    numbers = {key: n for n, key in enumerate(sorted({tuple(pair.items()) for pair in pairs}))}
    cells = np.array([numbers[tuple(pair.items())] for pair in pairs], np.int32)
    cell = cells.reshape(len(models), len(tests))[model_kind[plan.enrol], test_kind[plan.test]]
    return Categories([dict(key) for key in numbers], cell)


def _pair(model: Mapping[str, Any], test: Mapping[str, Any], classes: int) -> dict[str, str]:
    category = {
        "duration": "short" if model["short"] or test["short"] else "long",
        "enrolment": "many" if model["many"] else "one",
    }
    languages = [side.get("english", "english") for side in (model, test)]
    if not model["many"]:  # either of two recordings may be called the enrolment
        languages.sort()
    is_english = languages == ["english", "english"]
    category["language"] = "-".join(languages) if classes == 4 or is_english else "other"
    for trait in ("channel", "nativeness") if is_english else ("channel",):
        if trait in model and trait in test:
            category[trait] = "-".join(sorted([model[trait], test[trait]]))
    return category
