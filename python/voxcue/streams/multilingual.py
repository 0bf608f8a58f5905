"""Phone strings from a bank of recognisers, each of another language."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, External, Extracted, Extractor, Stream, TrainingData
from voxcue.kaldi.archives import Table
from voxcue.kaldi.programs import kaldi_scratch
from voxcue.models.phone_loops import PhoneLoop, best_paths
from voxcue.ranges import CountOrZero

END = -1


class Bank(NamedTuple):
    deltas: int
    penalty: float
    """The log-likelihood that entering a phone costs."""
    projection: Array
    """LDA and MLLT, from frames with their deltas. All languages share it."""
    loops: dict[str, PhoneLoop]
    phones: dict[str, Array]
    """The names of each language's phones. The first is silence."""

    def save(self, folder: Path) -> None:
        numbers = {"deltas": np.array(self.deltas), "penalty": np.array(self.penalty)}
        save_arrays(folder, {**numbers, "projection": self.projection})
        for language, loop in self.loops.items():
            arrays = {**loop._asdict(), "phones": self.phones[language]}
            save_arrays(folder, {f"{language}.{name}": array for name, array in arrays.items()})

    @classmethod
    def load(cls, folder: Path) -> Bank:
        arrays = load_arrays(folder)
        languages = [name.removesuffix(".phones") for name in arrays if name.endswith(".phones")]
        if not languages:
            raise VoxcueError(f"{folder} holds no recognisers: run steps/train_recognizers.sh")
        loops = {n: PhoneLoop(arrays[f"{n}.gaussians"], arrays[f"{n}.staying"]) for n in languages}
        phones = {n: arrays[f"{n}.phones"] for n in languages}
        deltas, penalty = int(arrays["deltas"]), float(arrays["penalty"])
        return cls(deltas, penalty, arrays["projection"], loops, phones)

    def project(self, frames: Table) -> dict[str, Array]:
        with kaldi_scratch() as kaldi:
            wide = kaldi.filter("add-deltas", frames, f"--delta-order={self.deltas}")
        for rows in wide.values():
            if rows.shape[1] != self.projection.shape[1]:
                raise VoxcueError(
                    f"the recognisers take {self.projection.shape[1]} values a frame with deltas, "
                    f"not {rows.shape[1]}: give them the stream that they were trained on"
                )
        return {key: rows @ self.projection.T for key, rows in wide.items()}


def near_speech(speech: Array, margin: int) -> Array:
    return np.convolve(speech, np.ones(2 * margin + 1))[margin : margin + len(speech)] > 0


@dataclass(frozen=True)
class ShortPauses(Extractor):
    """The frames in or near speech. In long pauses, phones would learn to match the noise."""

    frames: Stream
    vad: Stream
    margin: CountOrZero = 10
    """In frames."""

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, frames in batch[self.frames].items():
            yield key, frames[near_speech(batch[self.vad][key], self.margin)[: len(frames)]]


@dataclass(frozen=True)
class PhoneStrings(Extractor):
    """Each recogniser's best path, in the order of their languages' names, each ended by -1."""

    frames: Stream
    recognizers: External

    def train(self, data: TrainingData, folder: Path) -> None:
        Bank.load(Path(self.recognizers)).save(folder)

    def load(self, folder: Path) -> Bank:
        return Bank.load(folder)

    def extract(self, batch: Batch, model: Bank) -> Extracted:
        for key, frames in model.project(batch[self.frames]).items():
            paths = best_paths(list(model.loops.values()), frames, model.penalty)
            yield key, np.concatenate([np.append(path, [END]) for path in paths])
