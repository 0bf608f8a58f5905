"""Voiceprints, and the ratios of many against many. Each recording is analysed once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.combination.fusion import Fusion
from voxcue.pack.front_end import FrontEnd
from voxcue.pack.skipped import Skipped
from voxcue.verification.grid import Grid
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, categorise
from voxcue.verification.talkers import Talker, keys_of, mean_ratios, shared_voice

MOST_AT_ONCE = 1000
BYTES_AT_ONCE = 1 << 27


@dataclass(frozen=True)
class Voice:
    """What is kept of a recording's audio, or of a speaker's."""

    name: str
    sides: Sequence[Side]
    """One for each recording."""
    arrays: Mapping[str, Arrays]
    """By system: a recording's compensated vectors, or a voiceprint's parts in a `Grid`."""
    others: Sequence[Voice] = ()
    """Of the other talkers in its recording, any of whom may be the one who is meant."""
    talkers: Sequence[Talker] = ()
    """All in its recording."""

    @property
    def each(self) -> list[Voice]:
        return [replace(self, others=()), *self.others] if self.others else [self]

    @property
    def size(self) -> int:
        return sum(a.nbytes for v in self.each for own in v.arrays.values() for a in own.values())


@dataclass(frozen=True)
class Matcher:
    system: str
    """A system or a combination; `grids` has all that feed it."""
    grids: Mapping[str, Grid]
    front_end: FrontEnd
    fusion: Fusion

    def analysed(
        self, recordings: Sequence[Recording], jobs: int, skipped: Skipped
    ) -> Iterator[Voice]:
        """In any order. `skipped` gains the reasons why some lack vectors."""
        for features in self.front_end.batches(recordings, jobs):
            skipped += features.skipped
            found = {
                name: grid.compensated(features.read, features.sides.keys())
                for name, grid in self.grids.items()
            }
            for key in features.talkers or features.sides:
                first, *others = (
                    Voice(key, [features.sides[k]], {name: own[k] for name, own in found.items()})
                    for k in keys_of(key, features.talkers)
                )
                yield replace(first, others=others, talkers=features.talkers.get(key, ()))

    def voiceprints(self, speakers: Mapping[str, Sequence[Voice]]) -> list[Voice]:
        """From each speaker's analysed recordings. That of one recording serves as a test too."""
        meant = {name: _meant(own) for name, own in speakers.items()}
        found = self._voiceprints([(name, each) for name, own in meant.items() for each in own])
        by_speaker = (islice(found, len(own)) for own in meant.values())
        return [replace(first, others=others) for first, *others in by_speaker]

    def _voiceprints(self, speakers: Sequence[tuple[str, Sequence[Voice]]]) -> Iterator[Voice]:
        sides = [[side for voice in own for side in voice.sides] for _, own in speakers]
        genders = [Side.merged(own).traits.get("gender", "") for own in sides]
        parts = {
            name: grid.parts([_arrays(own, name) for _, own in speakers], genders)
            for name, grid in self.grids.items()
        }
        for n, (name, _) in enumerate(speakers):
            yield Voice(name, sides[n], {system: own[n] for system, own in parts.items()})

    def tests(
        self, recordings: Sequence[Recording], jobs: int, skipped: Skipped
    ) -> Iterator[list[Voice]]:
        """Each recording's own voiceprint, a block at a time."""
        for block in blocks(self.analysed(recordings, jobs, skipped)):
            yield self.voiceprints({voice.name: [voice] for voice in block})

    def ratios(self, speakers: Sequence[Voice], tests: Sequence[Voice]) -> Array:
        """Log-likelihood ratios, a row per speaker; NaN where there is no evidence."""
        both = [[voice.each for voice in own] for own in (speakers, tests)]
        ratios = self._ratios(*(list(chain(*own)) for own in both))
        for own in both:
            ratios = mean_ratios(ratios, np.array([len(each) for each in own])).T
        return ratios

    def _ratios(self, speakers: Sequence[Voice], tests: Sequence[Voice]) -> Array:
        raw = {
            name: grid.scores(_arrays(speakers, name), _arrays(tests, name))
            for name, grid in self.grids.items()
        }
        keyed = [
            {f"{n} {k}": side for k, side in enumerate(voice.sides)}
            for n, voice in enumerate([*speakers, *tests])
        ]
        groups = [tuple(own) for own in keyed]
        plan = Plan.crossed(groups[: len(speakers)], [key for (key,) in groups[len(speakers) :]])
        sides = {key: side for own in keyed for key, side in own.items()}
        categories = categorise(plan, sides, self.front_end.pipeline.settings.side_information)
        scores = {name: own.ravel() for name, own in raw.items()}
        ratios = self.fusion.ratios(scores, categories, [self.system])[self.system]
        return ratios.reshape(len(speakers), len(tests))


def _meant(recordings: Sequence[Voice]) -> list[list[Voice]]:
    """Any talker of a lone recording, or the voice that several share."""
    if len(recordings) == 1:
        return [[talker] for talker in recordings[0].each]
    chosen = zip(recordings, shared_voice([voice.talkers for voice in recordings]), strict=True)
    return [[voice.each[n] for voice, n in chosen if n is not None]]


def _arrays(voices: Sequence[Voice], system: str) -> list[Arrays]:
    """A voice lacks a system that could not be had when it was enrolled."""
    return [voice.arrays.get(system, {}) for voice in voices]


def blocks(voices: Iterable[Voice]) -> Iterator[list[Voice]]:
    """Large enough for fast matrix products, and small enough for memory."""
    block, size = [], 0
    for voice in voices:
        block.append(voice)
        size += voice.size
        if len(block) == MOST_AT_ONCE or size >= BYTES_AT_ONCE:
            yield block
            block, size = [], 0
    if block:
        yield block
