"""The contract of the one pipeline.

A stream is a named value per recording, made by an extractor from the audio or from other streams.
The recipe runs extractors as job arrays and stores what they yield; a model pack runs the same
extractors in memory.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Concatenate, NewType, Protocol

from voxcue.arrays import Array, load_arrays
from voxcue.audio.frames import Speech
from voxcue.audio.recording import Recording
from voxcue.kaldi.archives import Table, Value

Stream = NewType("Stream", str)
"""A setting that names an input: `name`, or `name.part` of an extractor with several outputs.

An empty name is no input. A recording reaches an extractor only if it has every input.
"""

OptionalStream = NewType("OptionalStream", str)
"""An input that a recording may lack."""

ModelOf = NewType("ModelOf", str)
"""A setting that names a stream whose trained model is used, but not its values."""

External = NewType("External", str)
"""A setting that names a file or folder that training reads: a change in it redoes the stream."""

Model = Any
"""Whatever an extractor's `load` gives. Its own `extract` names the type."""

Extracted = Iterator[tuple[str, Value]]
"""Pairs of id and value, or of id and a dict of parts. A recording left out has failed."""


class Batch(Protocol):
    """Up to about twenty minutes of recordings, with their input streams."""

    @property
    def recordings(self) -> Mapping[str, Recording]: ...

    def __getitem__(self, stream: str) -> Table: ...

    def model_of(self, stream: str) -> Model:
        """What another stream's extractor loaded."""

    def speech(self, key: str, brief: bool = False) -> Speech | None:
        """Where in the source it lies; None, and listed, if there is none or that is unreadable.

        Under half a second counts as none, unless it may be `brief`.
        """

    def audio(self, key: str, rate: int, kept: Array | None = None) -> Array | None:
        """Float32 samples on [-1, 1] of the speech and its pauses, without other sounds.

        All streams count their frames in this audio. `kept` saves finding the speech again.
        """

    def skip(self, key: str, reason: str) -> None:
        """Say why a recording gets no value."""


class TrainingData(Protocol):
    """The recordings that a stream's `train_on`, `where` and `train_size` settings select."""

    @property
    def recordings(self) -> Sequence[Recording]: ...

    def batches(self) -> Iterator[Batch]:
        """Walk the data in this process: for light work only."""

    def model_of(self, stream: str) -> Model: ...

    def map[**P, R](
        self, function: Callable[Concatenate[Batch, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> Iterator[R]:
        """Call `function` on every batch in a job array. The results' order is fixed."""

    def sum[**P, R](
        self, function: Callable[Concatenate[Batch, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """The sum of what `map` gives. The jobs do most of the adding, which saves the disk."""

    def run[**P, R](self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Call `function` once, as a job."""


@dataclass(frozen=True)
class Extractor:
    """Subclasses are frozen dataclasses whose fields are the settings of a `[stream.NAME]` table.

    A recording's value depends on that recording and the model alone: never on its batch, its id
    or its labels.
    """

    labels: ClassVar[tuple[str, ...]] = ()
    """The only labels that `extract` is shown, such as `text` for users' own transcripts."""
    accelerated: ClassVar[bool] = False
    """Whether its jobs ask for a GPU when the settings name one."""

    def part_names(self) -> Sequence[str]:
        """The keys of the dicts that `extract` yields, so that a conf is checked against them."""
        return ()

    def kaldi_program(self) -> str:
        """The program that gets the field `options`, so that a conf is checked against it."""
        return ""

    def files(self) -> Mapping[str, str]:
        """If it chooses among its `External` settings: those in use, and their files."""
        return {}

    def fetch(self) -> bool:
        """Get what it needs from elsewhere. If it cannot, scoring goes on with other streams."""
        return True

    def train(self, data: TrainingData, folder: Path) -> None:
        """Leave in `folder` all that `load` needs, as arrays, text or Kaldi files."""

    def load(self, folder: Path) -> Model:
        """The model that `extract` gets. Called once per process."""
        return load_arrays(folder)

    def extract(self, batch: Batch, model: Model) -> Extracted:
        raise NotImplementedError
