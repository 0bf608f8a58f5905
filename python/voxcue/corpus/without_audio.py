"""A data directory for work on vectors: utt2spk, and perhaps spk2gender and utt2num_frames."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.recording import Recording
from voxcue.corpus.cells import GENDERS
from voxcue.corpus.keyed import Keyed, Strings, as_numpy, numbered
from voxcue.errors import VoxcueError

FRAMES = "utt2num_frames"


@dataclass(frozen=True)
class Labels:
    """Of some directories, as one."""

    folders: tuple[Path, ...]

    def read(self, name: str) -> Keyed:
        return Keyed.read(*(folder / name for folder in self.folders))

    @cached_property
    def speakers(self) -> Keyed:
        return self.read("utt2spk")

    @cached_property
    def genders(self) -> Keyed:
        return self.read("spk2gender")

    @cached_property
    def frames(self) -> Keyed:
        frames = self.read(FRAMES)
        if (row := compute.index(compute.ascii_is_decimal(frames.values), False).as_py()) >= 0:
            raise VoxcueError(
                f"{' or '.join(str(folder / FRAMES) for folder in self.folders)}: "
                f"{frames.keys[row]} has '{frames.values[row]}': give a whole number of frames"
            )
        return frames

    def seconds(self, keys: Strings) -> Array:
        """0 where the length is not stated."""
        return as_numpy(self.frames.of(keys).cast(pa.float64()).fill_null(0)) / FRAMES_PER_SECOND

    def recordings(self, keys: Strings | None = None) -> list[Recording]:
        """By default, all. Those of a speaker share their labels."""
        keys = self.speakers.keys if keys is None else keys
        names, speakers = numbered(self.speakers.of(keys))
        genders = dict(zip(*map(as_numpy, self.genders), strict=True))
        labels = [
            {"speaker": name, "gender": gender} if gender else {"speaker": name}
            for name in names
            for gender in [GENDERS.get(genders.get(name, "").lower())]
        ]
        rows = zip(as_numpy(keys), self.seconds(keys).tolist(), speakers.tolist(), strict=True)
        return [Recording(key, seconds=own or None, labels=labels[n]) for key, own, n in rows]


def turns(speakers: Array) -> Array:
    """Each row's place among its speaker's, in an order that is random but always the same."""
    shuffled = np.random.default_rng(0).permutation(len(speakers))
    order, counts = shuffled[np.argsort(speakers[shuffled], kind="stable")], np.bincount(speakers)
    places = np.empty(len(speakers), np.int64)
    places[order] = np.arange(len(speakers)) - (counts.cumsum() - counts).repeat(counts)
    return places
