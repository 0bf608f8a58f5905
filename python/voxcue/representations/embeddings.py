"""Neural speaker embeddings: computed by an ONNX model, or read from an archive."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.errors import VoxcueError, examples
from voxcue.extractor import Batch, External, Extracted, Extractor, Stream, TrainingData
from voxcue.kaldi.archives import Wave
from voxcue.kaldi.programs import Options, flags, kaldi_scratch
from voxcue.kaldi.vectors import read_vectors
from voxcue.ranges import Rate
from voxcue.representations.speaker_model import DEFAULT, fetch_model, is_published, model_path
from voxcue.representations.speaker_network import SpeakerNetwork
from voxcue.representations.speaker_rounding import default_network
from voxcue.streams.windows import Window, speech_windows
from voxcue.threads import batch_cores, in_threads

FBANK = {"num-mel-bins": 80, "dither": 0}
COPY = "model.onnx"

Vectors = Mapping[str, Array]


@dataclass(frozen=True)
class ArchiveEmbedding(Extractor):
    """Each recording's vector, looked up by its id. A model pack keeps only their size."""

    archive: External
    """A Kaldi ark or scp; with none, no recording has a vector."""
    vad: Stream
    """Extractors give a vector even for silence, which must count as no evidence."""

    def fetch(self) -> bool:
        return bool(self.archive)

    def train(self, data: TrainingData, folder: Path) -> None:
        vectors = read_vectors(Path(self.archive))
        keys = [recording.id for recording in data.recordings]
        if vectors.keys().isdisjoint(keys):
            raise VoxcueError(
                f"{self.archive} has vectors for {examples(vectors)} but for none of the training "
                f"recordings ({examples(keys)}): give them the same ids"
            )
        save_arrays(folder, {"size": np.array(_size(vectors))})

    def load(self, folder: Path) -> Vectors:
        if not self.archive:
            return {}
        vectors, trained = read_vectors(Path(self.archive)), load_arrays(folder)["size"].item()
        if _size(vectors) != trained:
            raise VoxcueError(
                f"{self.archive} has vectors of {_size(vectors)} dimensions, but the model was "
                f"trained on {trained}: give embeddings from the extractor that it was trained with"
            )
        return vectors

    def extract(self, batch: Batch, model: Vectors) -> Extracted:
        for key in batch.recordings:
            if key in model and model[key].any():
                yield key, model[key]
            else:
                batch.skip(key, f"no vector in {self.archive or 'an archive'}")


@dataclass(frozen=True)
class Embedding(Extractor):
    """A published network's vector of the speech. An archive that is there takes its place.

    A model pack knows the network by its signature, and holds a copy only of a local file.
    """

    accelerated = True

    vad: Stream
    kept: Stream = Stream("")
    """`audio.kept`, which saves finding the speech again."""
    model: External = External(DEFAULT)
    """An ONNX file, or hf://OWNER/REPOSITORY/FILE; with none, only the archive counts."""
    archive: External = External("")

    @property
    def _archived(self) -> ArchiveEmbedding | None:
        """Only an archive of the work folder may be absent: others have their whole path."""
        path = Path(self.archive)
        is_meant = not self.model or (self.archive and (path.is_absolute() or path.exists()))
        return ArchiveEmbedding(self.archive, self.vad) if is_meant else None

    def files(self) -> Mapping[str, str]:
        if self._archived:
            return {"archive": self.archive}
        return {"model": str(model_path(self.model))}

    def fetch(self) -> bool:
        if self._archived:
            return self._archived.fetch()
        return not is_published(self.model) or fetch_model(self.model)

    def train(self, data: TrainingData, folder: Path) -> None:
        if self._archived:
            self._archived.train(data, folder)
            return
        signature = self.network(model_path(self.model)).signature
        save_arrays(folder, {"size": np.array(len(signature)), "signature": signature})
        if not is_published(self.model):
            shutil.copyfile(self.model, folder / COPY)

    def load(self, folder: Path) -> SpeakerNetwork | Vectors:
        if self._archived:
            return self._archived.load(folder)
        if not self.fetch():
            raise VoxcueError("this needs the speaker model")
        path = model_path(self.model) if is_published(self.model) else folder / COPY
        if not (network := self.network(path)).gives(load_arrays(folder)["signature"]):
            raise VoxcueError(
                f"{path} is another network than the pack was trained with: give that one, "
                f"which its conf named {self.model}, or train a pack with this one"
            )
        return network

    def network(self, path: Path) -> SpeakerNetwork:
        return default_network(path) if self.model == DEFAULT else SpeakerNetwork(path)

    def extract(self, batch: Batch, model: SpeakerNetwork | Vectors) -> Extracted:
        if not isinstance(model, SpeakerNetwork):
            return ArchiveEmbedding(self.archive, self.vad).extract(batch, model)
        windows = speech_windows(batch, self.vad, self.kept, model.filter_bank.rate)
        heard = in_threads(lambda own: (own, model.embed(own.samples)), windows, batch_cores.get())
        return _averaged(heard)


@dataclass(frozen=True)
class OnnxEmbedding(Extractor):
    """Any other network from 1 x frames x bands of Kaldi's filter bank, less its mean."""

    accelerated = True

    model: External
    vad: Stream
    rate: Rate = 16000
    hamming: bool = True
    """Or else Kaldi's own window."""
    options: Options = field(default_factory=dict)

    def kaldi_program(self) -> str:
        return "compute-fbank-feats"

    def train(self, data: TrainingData, folder: Path) -> None:
        shutil.copyfile(self.model, folder / COPY)

    def load(self, folder: Path) -> SpeakerNetwork:
        return SpeakerNetwork(folder / COPY)

    def extract(self, batch: Batch, model: SpeakerNetwork) -> Extracted:
        if windows := list(speech_windows(batch, self.vad, "", self.rate)):
            vectors = (model.run(own - own.mean(axis=0)) for own in self._filter_banks(windows))
            yield from _averaged(zip(windows, vectors, strict=True))

    def _filter_banks(self, windows: list[Window]) -> list[Array]:
        waves = {
            str(index): Wave(
                self.rate, np.rint(window.samples.clip(-1, 1) * 32767).astype(np.int16)
            )
            for index, window in enumerate(windows)
        }
        options = flags({**FBANK, **self.options, "sample-frequency": self.rate})
        shape = f"--window-type={'hamming' if self.hamming else 'povey'}"
        with kaldi_scratch() as kaldi:
            return list(kaldi.filter("compute-fbank-feats", waves, shape, *options).values())


def _averaged(heard: Iterable[tuple[Window, Array]]) -> Extracted:
    """Each recording's windows, by their seconds of speech."""
    for key, own in groupby(heard, key=lambda pair: pair[0].key):
        vectors, frames = zip(*((v, window.speech.sum()) for window, v in own), strict=True)
        yield key, np.average(vectors, axis=0, weights=frames)


def _size(vectors: Vectors) -> int:
    return len(next(iter(vectors.values())))
