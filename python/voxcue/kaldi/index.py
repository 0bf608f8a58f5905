"""Where the values of Kaldi archives lie, so that any of millions can be read, many at a time.

Such files come from anyone, so no entry is run as a command.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from mmap import mmap
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxcue.arrays import Array
from voxcue.corpus.data_dirs import locate
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import decode, mapped, placed_entries
from voxcue.kaldi.values import FLOATS, Decoder, Wave

MOST_DIGITS = 18


@dataclass(frozen=True)
class Index:
    ids: Sequence[str]
    archives: Sequence[Path]
    archive: Array
    """For each id, an index into `archives`."""
    offset: Array

    @classmethod
    def of(cls, archive: Path, offsets: Mapping[str, int]) -> Index:
        places = np.fromiter(offsets.values(), np.int64)
        return cls(list(offsets), [archive], np.zeros_like(places), places)

    @classmethod
    def read(cls, path: Path) -> Index:
        """Of an scp, or of an ark."""
        return cls._of_scp(path) if path.suffix.lower() == ".scp" else cls._of_archive(path)

    @classmethod
    def _of_scp(cls, path: Path) -> Index:
        from pyarrow import compute

        from voxcue.corpus.keyed import as_numpy, halves, numbered, read_pairs

        keys, places, lines = read_pairs(path)
        names, offsets = halves(compute.split_pattern(places, ":", max_splits=1, reverse=True))
        has_offset = as_numpy(compute.ascii_is_decimal(offsets))
        has_offset &= as_numpy(compute.binary_length(offsets)) <= MOST_DIGITS
        names, archive = numbered(compute.if_else(has_offset, names, places))
        offset = np.zeros(len(keys), np.int64)
        offset[has_offset] = as_numpy(offsets.filter(has_offset).cast("int64"))
        ids, firsts = keys.to_pylist(), np.unique(archive, return_index=True)[1]
        archives = [
            _located(name, path, f"{path}:{lines[row]}: {ids[row]}")
            for name, row in zip(names, firsts, strict=True)
        ]
        return cls(ids, archives, archive, offset)

    @classmethod
    def _of_archive(cls, path: Path) -> Index:
        ids, offsets = [], []
        for key, offset, _ in placed_entries(path):
            ids.append(key)
            offsets.append(offset)
        return cls(ids, [path], np.zeros(len(ids), np.int64), np.array(offsets, np.int64))

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def take(
        self, rows: Array, as_array: Callable[[Array | Wave, str], Array] = lambda v, _: np.array(v)
    ) -> Array:
        """The values at these rows, which must be of one shape once `as_array` has had them."""
        order = np.argsort(self.archive[rows], kind="stable")
        starts = np.flatnonzero(np.diff(self.archive[rows[order]], prepend=-1))
        parts = [
            part for own in np.split(rows[order], starts[1:]) for part in self._of(own, as_array)
        ]
        for row, values in parts:
            if values.shape[1:] != (first := parts[0][1]).shape[1:]:
                raise VoxcueError(
                    f"{self.archives[self.archive[row]]}: {self.ids[row]} has {values[0].size} "
                    f"dimensions and {self.ids[parts[0][0]]} has {first[0].size}: "
                    "give vectors from one model"
                )
        if len(parts) == 1:
            return parts[0][1]
        return np.concatenate([values for _, values in parts])[np.argsort(order)]

    def _of(
        self, rows: Array, as_array: Callable[[Array | Wave, str], Array]
    ) -> list[tuple[int, Array]]:
        """Of one archive: runs of values, each with its first row.

        It is mapped anew each time, or all that was ever read would count as the job's memory.
        """
        path, offsets = self.archives[self.archive[rows[0]]], self.offset[rows]
        content = mapped(path)

        def one(row: int) -> Array:
            place = f"{path}: {self.ids[row][:80]!r}"
            return as_array(decode(Decoder(content, int(self.offset[row])), place), place)

        first = one(rows[0])
        if (values := _alike(content, offsets)) is not None:
            return [(rows[0], values.reshape(-1, *first.shape).astype(first.dtype, copy=False))]
        return [(row, one(row)[None]) for row in rows]


def _alike(content: bytes | mmap, offsets: Array) -> Array | None:
    """The numbers of uncompressed binary values, if all have the header of the first."""
    start = int(offsets[0])
    if (token := content[start + 2 : start + 5]) not in FLOATS or content[start] != 0:
        return None
    decoder = Decoder(content, start)
    size = np.asarray(decoder.value()).nbytes
    header, every = decoder.position - start - size, np.frombuffer(content, np.uint8)
    if not size or offsets.max() + header + size > len(every):
        return None
    headers = sliding_window_view(every, header)[offsets]
    if (headers != headers[0]).any():
        return None
    return sliding_window_view(every, size)[offsets + header].view(FLOATS[token][0])


def _located(name: str, scp: Path, place: str) -> Path:
    if not name or "|" in name or "\0" in name:
        raise VoxcueError(f"{place} needs FILE:OFFSET; for a command, run copy-vector first")
    try:
        (path := locate(name, scp.resolve().parent)).stat()
    except OSError as error:
        raise VoxcueError(f"{place}: {error}: correct its path") from None
    return path
