"""The settings that scoring needs, which a model pack holds: streams, systems and side information.

conf/recipe.conf explains the keys.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from voxcue.engine.parts import TRAINING_KEYS, instantiate
from voxcue.engine.tables import ConfTable, built, field_types
from voxcue.errors import VoxcueError, choices
from voxcue.extractor import External, Extractor, ModelOf, OptionalStream, Stream
from voxcue.ranges import Count, NonNegative, Share

Norm = Literal["none", "z", "t", "zt", "tz", "s", "as", "floored"]
Trait = Literal["gender", "channel", "nativeness", "english"]
SideKind = Literal["channel", "duration", "enrolment", "nativeness", "language", "conditions"]
Extra = Literal["neural", "onnx", "gpu", "dev"]


@dataclass(frozen=True)
class StreamTraining:
    """The keys of a `[stream.NAME]` table that are not its extractor's."""

    train_on: tuple[str, ...] = ("train",)
    where: Mapping[str, str] = field(default_factory=dict)
    train_size: Count = 8000
    """At most this many recordings of each set."""
    stored: bool = True
    """False for values that are large and quickly made: each job that reads them makes them."""
    compress: bool = False
    """Whether stored matrices take two bytes a number, as one of Kaldi's compressed kinds."""


@dataclass(frozen=True)
class VerificationSettings:
    norm: Norm
    top: Count
    symmetric: bool
    augmented: bool
    background: Count
    impostors: Count
    cohort: Count
    conditions: str
    covered: Share


@dataclass(frozen=True)
class SystemSettings(VerificationSettings):
    representation: str | Mapping[str, str]
    """A stream, or one for each gender."""
    verify: ConfTable = field(default_factory=dict)
    classify: ConfTable = field(default_factory=dict)
    asr: bool = False
    """Whether it needs English words."""
    part: bool = False
    """Whether it only serves a combination."""
    family: str = ""
    """Systems of one family go missing together."""
    extra: Literal["", Extra] = ""
    best_of: str = ""
    rival: ConfTable = field(default_factory=dict)
    """A back end that takes the place of `verify` if it is clearly better on dev."""


@dataclass(frozen=True)
class SideInformation:
    given: tuple[Trait, ...]
    without: tuple[str, ...]
    language_classes: Literal[2, 4]
    short_seconds: NonNegative


@dataclass(frozen=True)
class Settings:
    stream: Mapping[str, ConfTable]
    system: Mapping[str, SystemSettings]
    side_information: SideInformation
    synthetic: bool

    def extractor(self, stream: str) -> Extractor:
        if stream not in self.stream:
            raise VoxcueError(f"no stream is named '{stream}'; {choices(stream, self.stream)}")
        return instantiate(Extractor, self.stream[stream])

    @property
    def needs_audio(self) -> bool:
        """Unless it is for vectors alone."""
        return all(table["extractor"] != "stated_length" for table in self.stream.values())

    def training(self, stream: str) -> StreamTraining:
        table = self.stream[stream]
        return built(StreamTraining, {key: table[key] for key in TRAINING_KEYS if key in table})

    def upstream(self, names: Iterable[str]) -> list[str]:
        """These streams and all that they are made from, each after its inputs."""
        order: dict[str, None] = {}

        def visit(stream: str, path: tuple[str, ...]) -> None:
            if stream in path:
                raise VoxcueError(f"streams are made from each other: {' <- '.join(path)}")
            if stream not in order:
                for name in named(self.extractor(stream), Stream, OptionalStream, ModelOf):
                    visit(stream_of(name), (*path, stream))
                order[stream] = None

        for name in names:
            visit(stream_of(name), ())
        return list(order)

    def externals(self, names: Iterable[str]) -> list[str]:
        """The files and folders that these streams need, directly or not."""
        return [p for s in self.upstream(names) for p in files_of(self.extractor(s)).values()]

    def representations(self, system: str) -> list[str]:
        """A system's representation, or one for each gender."""
        representation = self.system[system].representation
        return [representation] if isinstance(representation, str) else [*representation.values()]

    def conditions(self, systems: Iterable[str]) -> list[str]:
        """The streams that describe the conditions which move these systems' scores."""
        return sorted({self.system[system].conditions for system in systems} - {""})


def stream_of(name: str) -> str:
    """`whisper` for `whisper.words`."""
    return name.partition(".")[0]


def part_of(name: str) -> str:
    return name.partition(".")[2] or "value"


def fields_of(extractor: Extractor, *kinds: object) -> dict[str, str]:
    """An extractor's settings of these kinds (Stream, ModelOf, ...) that are not empty."""
    part: type = type(extractor)
    names = [name for name, kind in field_types(part).items() if kind in kinds]
    return {name: value for name in names if (value := getattr(extractor, name))}


def named(extractor: Extractor, *kinds: object) -> list[str]:
    return list(fields_of(extractor, *kinds).values())


def files_of(extractor: Extractor) -> Mapping[str, str]:
    """The files and folders that it stands on, by the settings that name them."""
    return extractor.files() or fields_of(extractor, External)
