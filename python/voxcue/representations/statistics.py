"""A universal background model, and each recording's statistics under it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Stream, TrainingData
from voxcue.kaldi.gmm_file import write_kaldi_gmm
from voxcue.models.gmm import Gmm, estimate, train_gmm
from voxcue.ranges import Count, CountOrZero

log = logging.getLogger(__name__)

SAMPLE_PER_GAUSSIAN = 1000
"""Frames in the sample that the model starts from."""


@dataclass(frozen=True)
class GmmStatistics(Extractor):
    """A row per Gaussian: its count, then its centred and whitened sums."""

    accelerated: ClassVar[bool] = True

    frames: Stream
    mask: Stream = Stream("")
    """Selects frames by 0 and 1."""
    gaussians: Count = 256
    iterations: CountOrZero = 10
    """Of EM on a sample of the frames, once the model has its full size."""
    passes: CountOrZero = 1
    """Of EM on all frames, summed over jobs."""
    top: CountOrZero = 0
    """How many Gaussians share a frame; 0 for all, which is also quicker."""

    def train(self, data: TrainingData, folder: Path) -> None:
        each = -(-SAMPLE_PER_GAUSSIAN * self.gaussians // max(1, len(data.recordings)))
        sample = [frames for batch in data.map(self._sample, each) for frames in batch]
        if not sample:
            raise VoxcueError(f"no training recording has frames of {self.mask or self.frames}")
        gmm = data.run(train_gmm, np.concatenate(sample), self.gaussians, self.iterations)
        for _ in range(self.passes):
            gmm = estimate(data.sum(self._moments, gmm), gmm)
        save_arrays(folder, gmm.arrays())
        write_kaldi_gmm(folder / "final.dubm", gmm.weights, gmm.means, gmm.variances)

    def load(self, folder: Path) -> Gmm:
        return Gmm.from_arrays(load_arrays(folder))

    def extract(self, batch: Batch, model: Gmm) -> Extracted:
        for key, frames in self._selected(batch):
            if frames.shape[1] != model.means.shape[1]:
                raise VoxcueError(
                    f"{self.frames} has {frames.shape[1]} dimensions, "
                    f"but the model was trained on {model.means.shape[1]}"
                )
            yield key, model.statistics(frames, self.top)

    def _selected(self, batch: Batch) -> Iterator[tuple[str, Array]]:
        for key, frames in batch[self.frames].items():
            selected = frames[batch[self.mask][key] > 0] if self.mask else frames
            if len(selected):
                yield key, selected

    def _sample(self, batch: Batch, each: int) -> list[Array]:
        return [frames[:: max(1, len(frames) // each)] for _, frames in self._selected(batch)]

    def _moments(self, batch: Batch, gmm: Gmm) -> Array:
        nothing = gmm.moments(gmm.means[:0])
        return sum((gmm.moments(f, top=self.top) for _, f in self._selected(batch)), nothing)
