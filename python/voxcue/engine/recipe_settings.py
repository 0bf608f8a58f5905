"""All the settings of a run, as a work folder's settings.json holds them. conf/ explains them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from voxcue.arrays import Device
from voxcue.engine.parts import allow_parts_in
from voxcue.engine.settings import Extra, Settings, SideKind, VerificationSettings
from voxcue.engine.tables import ConfTable, built
from voxcue.engine.task_settings import Channels, Derived, TaskSettings
from voxcue.ranges import Count, CountOrZero, Limits, NonNegative, Positive, Probability, Share


@dataclass(frozen=True)
class Augmentation:
    kinds: Channels
    copies: CountOrZero
    max_seconds: Positive


@dataclass(frozen=True)
class PenaltySettings:
    weights: NonNegative
    category_weights: NonNegative
    category_offsets: NonNegative


@dataclass(frozen=True)
class CombinerSettings:
    method: Literal["logistic", "perceptron"]
    side_information: tuple[SideKind, ...]
    prior: Probability
    penalties: PenaltySettings
    shrinkage: Annotated[tuple[Positive, ...], Limits(min_length=1)]
    fallback: Share


@dataclass(frozen=True)
class CombinationSettings(CombinerSettings):
    of: tuple[str, ...] = ()
    """Without any, it takes every system."""
    best: CountOrZero = 0
    """If above 0, only that many of them are kept."""
    system: bool = False
    """Whether it counts as a system in other combinations."""


@dataclass(frozen=True)
class AsrStage:
    hours: NonNegative
    leaves: CountOrZero
    gaussians: Count
    iterations: Count


@dataclass(frozen=True)
class AsrSettings:
    hours: NonNegative
    monophones: AsrStage
    triphones: AsrStage
    lda_mllt: AsrStage
    sat: AsrStage
    compared_sides: CountOrZero


@dataclass(frozen=True)
class FlatStart:
    hours: NonNegative
    iterations: Count


@dataclass(frozen=True)
class BankDefaults:
    """The keys of `[recognizers]` that a bank's own table may change."""

    languages: Mapping[str, str]
    held_out: Probability
    prior_frames: NonNegative
    states: Count
    deltas: Count
    flat_start: FlatStart
    iterations: Count


@dataclass(frozen=True)
class BankSettings(BankDefaults):
    frames: str
    gaussians: Count
    dimensions: Count
    penalty: float


@dataclass(frozen=True)
class RecognizerSettings(BankDefaults):
    banks: tuple[str, ...]
    bank: Mapping[str, BankSettings]
    """A conf writes each as `[recognizers.NAME]`."""


@dataclass(frozen=True)
class DemoSizes:
    train_speakers: Count
    test_speakers: Count
    side_sentences: Count
    nativeness_speakers: Count
    nativeness_sentences: Count
    proficiency_speakers: Count
    language_speakers: Count
    recognizer_speakers: Count
    clips: Count


@dataclass(frozen=True)
class DistanceDesign:
    speakers: Count
    feet: Annotated[tuple[NonNegative, ...], Limits(min_length=1)]
    lengths: Annotated[tuple[Positive, ...], Limits(min_length=1)]
    most_tests: Count
    most_test_seconds: Positive
    enrolment_seconds: Positive
    enrolment_piece: Positive
    long_minutes: Count
    long_feet: NonNegative
    background_seconds: Positive
    english_minutes: NonNegative


@dataclass(frozen=True)
class RecipeSettings(Settings):
    prepare: str
    corpus: ConfTable
    systems: tuple[str, ...]
    """Those that are switched on."""
    extras: tuple[Extra, ...]
    device: Device
    job_memory: str
    augment: Augmentation
    verification: VerificationSettings
    combiner: CombinerSettings
    combination: Mapping[str, CombinationSettings]
    task: Mapping[str, TaskSettings]
    derived: Mapping[str, Derived]
    asr: AsrSettings
    recognizers: RecognizerSettings
    demo: DemoSizes
    distance: DistanceDesign
    part_folders: tuple[str, ...]
    """Where the user's own parts lie."""

    @classmethod
    def load(cls, path: Path) -> RecipeSettings:
        return cls.of(json.loads(path.read_text(encoding="utf-8")))

    @classmethod
    def of(cls, table: ConfTable) -> RecipeSettings:
        settings = built(cls, table)
        allow_parts_in(settings.part_folders)
        return settings
