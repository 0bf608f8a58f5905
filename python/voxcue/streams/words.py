"""The words of a recording, spelled one way whatever their source."""

from dataclasses import dataclass
from typing import ClassVar

from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.text.spelling import spoken_words


@dataclass(frozen=True)
class Words(Extractor):
    source: Stream

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, text in batch[self.source].items():
            if words := spoken_words(text):
                yield key, " ".join(words)
            else:
                batch.skip(key, f"no words from {self.source}")


@dataclass(frozen=True)
class Transcripts(Extractor):
    """Users' own: the `text` file of a data directory, or that column of a table."""

    labels: ClassVar[tuple[str, ...]] = ("text",)

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, recording in batch.recordings.items():
            if words := recording.labels.get("text", "").split():
                yield key, " ".join(words)
            else:
                batch.skip(key, "no transcript")
