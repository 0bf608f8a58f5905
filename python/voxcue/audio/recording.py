"""One stretch of one speaker's audio, and what is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from voxcue.arrays import Array
from voxcue.audio.frames import Speech


@dataclass(frozen=True, slots=True)
class Recording:
    id: str
    source: str = ""
    """An absolute path or, with `is_command`, a `wav.scp` command without its final `|`."""
    is_command: bool = False
    track: int | None = None
    """Which of the file's audio channels to take, from 0."""
    start: float = 0.0
    end: float | None = None
    effect: str = ""
    """A simulated channel to pass the audio through, as `kind:seed`."""
    seconds: float | None = None
    """The length, where the corpus states it."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Every other column: speaker, session, gender, channel, text and so on."""
    samples: tuple[int, Array] | None = field(default=None, compare=False, repr=False)
    """A rate and audio held in memory, in place of `source`."""
    content: bytes | None = field(default=None, compare=False, repr=False)
    """What came through `source`, if that is a pipe and has been read."""
    decoded: dict[int, Array] | None = field(default=None, compare=False, repr=False)
    """Where loading may keep its channels by their rate, for a later use."""
    speech: Speech | None = field(default=None, compare=False, repr=False)
    """The frames that count, if not all of its speech: one talker's."""

    @property
    def speaker(self) -> str:
        return self.labels.get("speaker", self.id)

    @property
    def original(self) -> str:
        """The id of the recording that this is an augmented copy of, or its own."""
        return self.labels.get("original", self.id)

    @property
    def name(self) -> str:
        """For messages."""
        return self.id if self.source in ("", self.id) else f"{self.id} ({self.source})"
