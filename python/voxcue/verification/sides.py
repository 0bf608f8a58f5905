"""What is known about each side of a trial, and the categories that a pair of sides falls in."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector
from voxcue.classification.examples import SPEECH
from voxcue.combination.categories import DURATION, Categories, likeness, unfamiliarity
from voxcue.corpus.english import is_english
from voxcue.engine.settings import SideInformation, SideKind, Trait
from voxcue.kaldi.archives import Table
from voxcue.verification.plan import Plan

TRAITS: tuple[str, ...] = get_args(Trait)
"""Each is told by the detector of the task of that name."""
KINDS: tuple[str, ...] = get_args(SideKind)
TRAITS_BEHIND = {
    "channel": ("channel",),
    "nativeness": ("nativeness", "english"),
    "language": ("english",),
}


@dataclass(frozen=True)
class Side:
    seconds: float
    """Of speech."""
    traits: Mapping[str, str]
    conditions: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """By stream: its unfamiliarity, above 0 for few familiar sides, and then its channel."""

    @classmethod
    def merged(cls, sides: Sequence[Side]) -> Side:
        """Several recordings of one speaker: each trait by their seconds, and mean conditions."""
        if len(sides) == 1:
            return sides[0]
        votes: dict[str, Counter[str]] = {}
        for side in sides:
            for trait, value in side.traits.items():
                votes.setdefault(trait, Counter())[value] += round(side.seconds * 100)
        traits = {trait: counts.most_common(1)[0][0] for trait, counts in votes.items()}
        conditions = {
            stream: np.mean([s.conditions[stream] for s in sides if stream in s.conditions], axis=0)
            for stream in sorted({stream for side in sides for stream in side.conditions})
        }
        seconds = sum(side.seconds for side in sides)
        return cls(seconds, traits, {stream: own.tolist() for stream, own in conditions.items()})


@dataclass(frozen=True)
class Describer:
    detectors: Mapping[str, Detector] = field(default_factory=dict)
    conditions: Sequence[str] = ()
    given: Sequence[str] = ()
    """Traits to take from a recording's labels, where it has any."""

    @property
    def streams(self) -> list[str]:
        detected = (stream for detector in self.detectors.values() for stream in detector.streams)
        return [SPEECH, *detected, *self.conditions]

    def describe(
        self, recordings: Sequence[Recording], tables: Mapping[str, Table]
    ) -> dict[str, Side]:
        speech = tables[SPEECH]
        ids = [recording.id for recording in recordings if recording.id in speech]
        traits: dict[str, dict[str, str]] = {recording.id: {} for recording in recordings}
        for trait, detector in self.detectors.items() if ids else ():
            for key, log_odds in zip(ids, detector.log_odds(tables, ids), strict=True):
                if log_odds.any():
                    traits[key][trait] = detector.classes[int(log_odds.argmax())]
        for recording in recordings:
            traits[recording.id] |= {
                t: v for t, v in _labelled(recording).items() if t in self.given
            }
        return {
            key: Side(
                float(np.sum(speech.get(key, 0))) / FRAMES_PER_SECOND,
                own,
                {
                    s: np.asarray(tables[s][key]).tolist()
                    for s in self.conditions
                    if key in tables[s]
                },
            )
            for key, own in traits.items()
        }


def as_labelled(recording: Recording) -> Side:
    """Where no detector has heard it. Its whole length counts as speech, or else a minute."""
    stated = recording.seconds if recording.end is None else recording.end - recording.start
    return Side(stated or 60.0, _labelled(recording))


def _labelled(recording: Recording) -> dict[str, str]:
    given = {trait: value for trait in TRAITS if (value := recording.labels.get(trait))}
    if language := recording.labels.get("language"):
        given["english"] = "english" if is_english(language) else "other"
    return given


def model_sides(plan: Plan, sides: Mapping[str, Side]) -> list[Side]:
    return [Side.merged([sides[key] for key in group]) for group in plan.groups]


def model_genders(plan: Plan, sides: Mapping[str, Side]) -> list[str]:
    return [side.traits.get("gender", "") for side in model_sides(plan, sides)]


def categorise(plan: Plan, sides: Mapping[str, Side], options: SideInformation) -> Categories:
    def kinds(described: Sequence[Side], counts: Sequence[int]) -> tuple[list[Any], Any]:
        short = options.short_seconds
        keys = [
            (tuple(side.traits.items()), side.seconds < short, count > 1)
            for side, count in zip(described, counts, strict=True)
        ]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        found = [dict(traits, short=is_short, many=many) for traits, is_short, many in numbers]
        return found, np.array([numbers[key] for key in keys])

    # Only targets are ever left out of an enrolment, so its size must not show that.
    whole, enrolled = list(plan.whole_groups()), model_sides(plan, sides)
    for model in plan.left_out:
        seconds = sum(sides[key].seconds for key in whole[model])
        enrolled[model] = replace(enrolled[model], seconds=seconds)
    models, model_kind = kinds(enrolled, [len(group) for group in whole])
    tested = [sides[key] for key in plan.test_ids]
    tests, test_kind = kinds(tested, [1] * len(tested))
    pairs = [_pair(model, test, options) for model in models for test in tests]
    numbers = {key: n for n, key in enumerate(sorted({tuple(pair.items()) for pair in pairs}))}
    cells = np.array([numbers[tuple(pair.items())] for pair in pairs], np.int32)
    cell = cells.reshape(len(models), len(tests))[model_kind[plan.enrol], test_kind[plan.test]]
    return Categories([dict(key) for key in numbers], cell, _measures(plan, enrolled, tested))


def _measures(plan: Plan, enrolled: Sequence[Side], tested: Sequence[Side]) -> dict[str, Array]:
    def both(value: Callable[[Side], object]) -> tuple[Array, Array]:
        models, tests = (np.array([*map(value, own)], np.float32) for own in (enrolled, tested))
        return models, tests

    def conditions(stream: str, size: int) -> tuple[Array, Array]:
        unknown = [np.nan] * size
        return both(lambda side: side.conditions.get(stream, unknown))

    models, tests = both(lambda side: 1 / (side.seconds or np.nan))
    measures = {DURATION: np.log(2 / (models[plan.enrol] + tests[plan.test]))}
    sizes = {stream: len(own) for side in tested for stream, own in side.conditions.items()}
    for stream, size in sorted(sizes.items()):
        models, tests = conditions(stream, size)
        measures[unfamiliarity(stream)] = np.minimum(models[plan.enrol, 0], tests[plan.test, 0])
        products = (models[plan.enrol, n] * tests[plan.test, n] for n in range(1, size))
        measures[likeness(stream)] = sum(products, np.zeros(len(plan), np.float32))
    return measures


def _pair(
    model: Mapping[str, Any], test: Mapping[str, Any], options: SideInformation
) -> dict[str, str]:
    category = {"enrolment": "many" if model["many"] else "one"}
    if options.short_seconds:
        category["duration"] = "short" if model["short"] or test["short"] else "long"
    languages = [side.get("english", "english") for side in (model, test)]
    if not model["many"]:  # either of two recordings may be called the enrolment
        languages.sort()
    is_english = languages == ["english", "english"]
    is_kept = options.language_classes == 4 or is_english
    category["language"] = "-".join(languages) if is_kept else "other"
    for trait in ("channel", "nativeness") if is_english else ("channel",):
        if trait in model and trait in test:
            category[trait] = "-".join(sorted([model[trait], test[trait]]))
    return category
