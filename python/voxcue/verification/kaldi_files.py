"""What the steps of verification pass on: vectors, matrices and scores, in Kaldi's forms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays
from voxcue.corpus.scores import read_some_scores, write_scores
from voxcue.corpus.trials import Trials
from voxcue.engine.behind import archives_behind
from voxcue.engine.settings import part_of, stream_of
from voxcue.engine.shards import read_part
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Table, read_value, write_entries
from voxcue.kaldi.index import Index
from voxcue.kaldi.values import encode
from voxcue.kaldi.vectors import read_vectors
from voxcue.verification.scorer import Compensated
from voxcue.verification.system import ANY, Rows

SUFFIXES = {1: ".vec", 2: ".mat"}
VECTORS_AT_ONCE = 200


@dataclass(frozen=True)
class Representations:
    """A `Reader` of some sets in a folder of streams, or of anyone's ark or scp."""

    place: Path
    sets: Sequence[str]

    def __call__(self, stream: str) -> Iterator[Table]:
        if self.place.is_file():
            return iter([read_vectors(self.place)])
        return (read_part(shard, part_of(stream)) for shard in self._shards(stream))

    def inputs(self, streams: Iterable[str]) -> object:
        if self.place.is_file():
            return [self.place, *archives_behind(self.place)]
        return [self._shards(stream) for stream in streams]

    def _shards(self, stream: str) -> list[Path]:
        homes = [_made(self.place / stream_of(stream) / name) for name in self.sets]
        return [path for home in homes for path in sorted(home.glob("[!.]*")) if path.is_dir()]


@dataclass(frozen=True)
class CompensatedVectors:
    """The `Vectors` of one system and set in a folder, or those of anyone's ark or scp."""

    place: Path
    _opened: dict[str, Compensated] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, vectors: Path, system: str, name: str) -> CompensatedVectors:
        return cls(vectors if vectors.is_file() else _made(vectors / system / name))

    def __call__(self, owner: str) -> Compensated:
        if owner not in self._opened:  # a job's blocks share the index
            self._opened[owner] = self._open(owner)
        return self._opened[owner]

    def of_keys(self, owner: str, keys: Set[str]) -> Rows:
        vectors = self(owner)
        found = sorted(keys & vectors.rows.keys())
        rows: dict[str, Array] = {}
        for first in range(0, len(found), VECTORS_AT_ONCE):
            some = found[first : first + VECTORS_AT_ONCE]
            rows |= zip(some, vectors.take(vectors.found(some)), strict=True)
        return rows

    def _open(self, owner: str) -> Compensated:
        if self.place.is_file():
            vectors = read_vectors(self.place)
            rows = {key: row for row, key in enumerate(vectors)}
            return Compensated(rows, np.stack(list(vectors.values())).__getitem__)
        index = Index.read(index_of(self.place, owner))
        return Compensated(index.rows, index.take)

    @property
    def inputs(self) -> object:
        return [self.place, *archives_behind(self.place)]


def index_of(folder: Path, owner: str) -> Path:
    return folder / ("vectors.scp" if owner == ANY else f"vectors.{owner}.scp")


def write_indexed(index: Path, entries: Iterable[tuple[str, Array]], final: Path) -> None:
    """An scp and its ark, in a scratch folder that will become `final`."""
    archive = index.with_suffix(".ark")
    offsets = write_entries(archive, entries)
    place = final.resolve() / archive.name
    write_entries(index, ((key, f"{place}:{offsets[key]}") for key in sorted(offsets)))


def save_matrices(folder: Path, arrays: Arrays) -> None:
    """Vectors and matrices as Kaldi's, and what Kaldi has no type for as NumPy's."""
    folder.mkdir(parents=True)
    for name, array in arrays.items():
        if array.dtype in (np.float32, np.float64) and array.ndim in SUFFIXES and array.size:
            (folder / f"{name}{SUFFIXES[array.ndim]}").write_bytes(b"".join(encode(array)))
        else:
            save_arrays(folder, {name: array})


def load_matrices(folder: Path) -> Arrays:
    paths = (path for suffix in SUFFIXES.values() for path in _made(folder).glob(f"[!.]*{suffix}"))
    return load_arrays(folder) | {path.stem: read_value(path) for path in paths}


def write_lists(folder: Path, lists: Mapping[str, Trials], scores: Array, suffix: str = "") -> None:
    """A score file for each list, from the scores of all. A trial without a score has no line."""
    ends = np.cumsum([len(trials) for trials in lists.values()])
    for (name, trials), own in zip(lists.items(), np.split(scores, ends[:-1]), strict=True):
        scored = ~np.isnan(own)
        write_scores(folder / f"{name}{suffix}.scores", trials.only(scored), own[scored])


def read_lists(folder: Path, lists: Mapping[str, Trials], suffix: str = "") -> Array:
    paths = {name: _made(folder / f"{name}{suffix}.scores") for name in lists}
    return np.concatenate([read_some_scores(paths[n], lists[n]) for n in lists], dtype=np.float32)


def _made(path: Path) -> Path:
    if not path.exists():
        raise VoxcueError(f"there is no {path}: run the step that makes it, on the same data")
    return path
