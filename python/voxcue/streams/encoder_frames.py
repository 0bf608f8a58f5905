"""One layer of a pretrained encoder, frame by frame, for the phone recognisers to hear."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays, to_numpy
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Stream, TrainingData
from voxcue.ranges import Count, CountOrZero
from voxcue.streams.encoder import open_model
from voxcue.streams.multilingual import near_speech
from voxcue.streams.windows import speech_windows

if TYPE_CHECKING:
    from voxcue.streams.encoder import Pretrained

STEP = 2  # the speech detector's frames in one of an encoder's
PHONE = 4  # an encoder's frames in a phone of usual length


class Reduced(NamedTuple):
    network: Pretrained
    directions: Array


@dataclass(frozen=True)
class EncoderFrames(Extractor):
    """A row for each 20 ms in or near speech, in the directions that change most in a phone's time.

    The frames' own principal directions would be spent on the voice, the channel and the position.
    """

    accelerated = True

    model: str
    """A name on Hugging Face, or a folder."""
    vad: Stream
    layer: Count
    dimensions: Count = 96
    margin: CountOrZero = 10
    """As in `short_pauses`."""
    kept: Stream = Stream("")
    """`audio.kept`, which saves finding the speech again."""

    def train(self, data: TrainingData, folder: Path) -> None:
        changes = data.sum(self._changes) if data.recordings else 0
        if not np.any(changes):
            raise VoxcueError("encoder frames have no speech to learn from: check `train_on`")
        _, axes = np.linalg.eigh(changes)
        save_arrays(folder, {"directions": axes[:, ::-1][:, : self.dimensions].astype(np.float32)})

    def load(self, folder: Path) -> Reduced:
        return Reduced(open_model(self.model), load_arrays(folder)["directions"])

    def extract(self, batch: Batch, model: Reduced) -> Extracted:
        for key, windows in groupby(self._heard(batch, model.network), key=lambda pair: pair[0]):
            yield key, np.concatenate([frames @ model.directions for _, frames in windows])

    def _changes(self, batch: Batch) -> Array | int:
        heard = self._heard(batch, open_model(self.model))
        changes = (frames[PHONE:] - frames[:-PHONE] for _, frames in heard)
        return sum((rows.T @ rows).astype(np.float64) for rows in changes)

    def _heard(self, batch: Batch, network: Pretrained) -> Iterator[tuple[str, Array]]:
        for window in speech_windows(batch, self.vad, self.kept):
            layers = network.encode(window, self.layer)
            if len(layers) <= self.layer:
                raise VoxcueError(f"{self.model} has {len(layers) - 1} layers: lower `layer`")
            frames = to_numpy(layers[self.layer].float())
            rows = np.flatnonzero(near_speech(window.speech, self.margin)[::STEP])
            yield window.key, frames.take(rows, axis=0, mode="clip")
