"""Neural speaker embeddings: read from an archive, or computed by an ONNX model."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.arrays import Array, device, load_arrays, save_arrays
from voxcue.errors import VoxcueError, examples
from voxcue.extractor import Batch, External, Extracted, Extractor, Stream, TrainingData
from voxcue.kaldi.archives import Wave
from voxcue.kaldi.programs import Options, flags, kaldi_scratch
from voxcue.kaldi.vectors import read_vectors
from voxcue.ranges import Rate
from voxcue.streams.windows import Window, speech_windows

FBANK = {"num-mel-bins": 80, "dither": 0}


@dataclass(frozen=True)
class ArchiveEmbedding(Extractor):
    """Each recording's vector, looked up by its id. A model pack keeps only their size."""

    archive: External
    """A Kaldi ark or scp; with none, no recording has a vector."""
    vad: Stream
    """Extractors give a vector even for silence, which must count as no evidence."""

    def train(self, data: TrainingData, folder: Path) -> None:
        vectors = read_vectors(Path(self.archive))
        keys = [recording.id for recording in data.recordings]
        if vectors.keys().isdisjoint(keys):
            raise VoxcueError(
                f"{self.archive} has vectors for {examples(vectors)} but for none of the training "
                f"recordings ({examples(keys)}): give them the same ids"
            )
        save_arrays(folder, {"size": np.array(_size(vectors))})

    def load(self, folder: Path) -> Mapping[str, Array]:
        if not self.archive:
            return {}
        vectors, trained = read_vectors(Path(self.archive)), load_arrays(folder)["size"].item()
        if _size(vectors) != trained:
            raise VoxcueError(
                f"{self.archive} has vectors of {_size(vectors)} dimensions, but the model was "
                f"trained on {trained}: give embeddings from the extractor that it was trained with"
            )
        return vectors

    def extract(self, batch: Batch, model: Mapping[str, Array]) -> Extracted:
        for key in batch.recordings:
            if key in model and model[key].any():
                yield key, model[key]
            else:
                batch.skip(key, f"no vector in {self.archive or 'an archive'}")


@dataclass(frozen=True)
class OnnxEmbedding(Extractor):
    """A network from 1 x frames x bands of Kaldi's filter bank, less its mean, to a vector."""

    accelerated = True

    model: External
    vad: Stream
    rate: Rate = 16000
    hamming: bool = True
    """WeSpeaker's window; 3D-Speaker keeps Kaldi's own."""
    options: Options = field(default_factory=dict)

    def kaldi_program(self) -> str:
        return "compute-fbank-feats"

    def train(self, data: TrainingData, folder: Path) -> None:
        shutil.copyfile(self.model, folder / "model.onnx")

    def load(self, folder: Path) -> Any:
        import onnxruntime

        provider = "CUDAExecutionProvider" if device() == "cuda" else "CPUExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise VoxcueError(
                "onnxruntime has no GPU support: install onnxruntime-gpu in its place"
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # jobs are the parallelism
        try:
            return onnxruntime.InferenceSession(folder / "model.onnx", options, [provider])
        except Exception as error:  # its errors have no narrower base
            raise VoxcueError(f"{self.model} is no ONNX model in one file: {error}") from None

    def extract(self, batch: Batch, model: Any) -> Extracted:
        windows = speech_windows(batch, self.vad, "", self.rate)
        for key, group in groupby(windows, key=lambda window: window.key):
            own = list(group)
            vectors = [self._embed(model, bands) for bands in self._filter_banks(own)]
            yield key, np.average(vectors, axis=0, weights=[w.speech.sum() for w in own])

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

    def _embed(self, model: Any, bands: Array) -> Array:
        try:
            centred = bands - bands.mean(axis=0)
            return model.run(None, {model.get_inputs()[0].name: centred[None]})[0].ravel()
        except Exception as error:
            raise VoxcueError(
                f"{self.model} does not take 1 x {bands.shape[0]} frames x {bands.shape[1]} bands "
                f"({error}): set num-mel-bins in options, or export it for any number of frames"
            ) from None


def _size(vectors: Mapping[str, Array]) -> int:
    return len(next(iter(vectors.values())))
