"""A data directory for work on vectors: utt2spk, and perhaps spk2gender and the lengths."""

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

FRAMES, SECONDS = "utt2num_frames", "utt2dur"


@dataclass(frozen=True)
class Labels:
    """Of some directories, as one."""

    folders: tuple[Path, ...]

    def read(self, name: str) -> Keyed:
        return Keyed.read(*(folder / name for folder in self.folders))

    @cached_property
    def speakers(self) -> Keyed:
        speakers = self.read("utt2spk")
        self._require("utt2spk", speakers, r"\S+", "give one word for its speaker")
        return speakers

    @cached_property
    def genders(self) -> Keyed:
        return self.read("spk2gender")

    @cached_property
    def frames(self) -> Keyed:
        if len((frames := self.read(FRAMES)).keys):
            self._require(FRAMES, frames, r"\d+", "give a whole number of frames")
            return frames
        seconds = self.read(SECONDS)
        self._require(SECONDS, seconds, r"\d{1,9}(\.\d*)?", "give its seconds, such as 3.5")
        counts = (as_numpy(seconds.values.cast(pa.float64())) * FRAMES_PER_SECOND).round()
        return Keyed(seconds.keys, pa.array(counts.astype(int)).cast(pa.large_string()))

    def _require(self, name: str, table: Keyed, pattern: str, cure: str) -> None:
        values = table.values.unique()
        if len(
            bad := values.filter(~as_numpy(compute.match_substring_regex(values, f"^{pattern}$")))
        ):
            key = table.keys[compute.index(table.values, bad[0]).as_py()]
            paths = " or ".join(str(folder / name) for folder in self.folders)
            raise VoxcueError(f"{paths}: {key} has '{bad[0]}': {cure}")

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
    lots = np.random.default_rng(0).random(len(speakers))
    order, counts = np.argsort(speakers + lots / 2), np.bincount(speakers)
    places = np.empty(len(speakers), np.int64)
    places[order] = np.arange(len(speakers)) - (counts.cumsum() - counts).repeat(counts)
    return places
