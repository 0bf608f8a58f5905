"""Voiceprints, and the ratios of many against many. Each recording is analysed once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.combination.fusion import Fusion
from voxcue.pack.front_end import FrontEnd
from voxcue.pack.skipped import Skipped
from voxcue.verification.grid import Grid
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, categorise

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

    @property
    def size(self) -> int:
        return sum(array.nbytes for own in self.arrays.values() for array in own.values())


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
            for key, side in features.sides.items():
                yield Voice(key, [side], {name: own[key] for name, own in found.items()})

    def voiceprints(self, speakers: Mapping[str, Sequence[Voice]]) -> list[Voice]:
        """From each speaker's analysed recordings. That of one recording serves as a test too."""
        sides = [[side for voice in own for side in voice.sides] for own in speakers.values()]
        genders = [Side.merged(own).traits.get("gender", "") for own in sides]
        parts = {
            name: grid.parts([_arrays(own, name) for own in speakers.values()], genders)
            for name, grid in self.grids.items()
        }
        return [
            Voice(name, sides[n], {system: own[n] for system, own in parts.items()})
            for n, name in enumerate(speakers)
        ]

    def tests(
        self, recordings: Sequence[Recording], jobs: int, skipped: Skipped
    ) -> Iterator[list[Voice]]:
        """Each recording's own voiceprint, a block at a time."""
        for block in blocks(self.analysed(recordings, jobs, skipped)):
            yield self.voiceprints({voice.name: [voice] for voice in block})

    def ratios(self, speakers: Sequence[Voice], tests: Sequence[Voice]) -> Array:
        """Log-likelihood ratios, a row per speaker; NaN where there is no evidence."""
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
