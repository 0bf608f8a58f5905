"""Vectors that other toolkits wrote, as a Kaldi ark or scp, binary or text.

Such files come from anyone, so no entry is run as a command.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.data_dirs import locate
from voxcue.corpus.lines import numbered_fields
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import decode, mapped, read_archive
from voxcue.kaldi.values import Decoder, Wave


def read_vectors(path: Path) -> dict[str, Array]:
    """Float32 vectors of one size, by id."""
    vectors: dict[str, Array] = {}
    for key, vector in _index(path) if path.suffix.lower() == ".scp" else _archive(path):
        first, example = next(iter(vectors.items()), (key, vector))
        if len(vector) != len(example):
            raise VoxcueError(
                f"{path}: {key} has {len(vector)} dimensions and {first} has {len(example)}: "
                "give vectors from one model"
            )
        if not np.array_equal(vectors.setdefault(key, vector), vector, equal_nan=True):
            raise VoxcueError(f"{path}: {key} has two different vectors: remove one")
    if not vectors:
        raise VoxcueError(
            f"{path} holds no vectors: give a Kaldi ark or scp with one per recording"
        )
    return vectors


def _archive(path: Path) -> Iterator[tuple[str, Array]]:
    return ((key, _vector(value, f"{path}: {key[:80]!r}")) for key, value in read_archive(path))


def _index(path: Path) -> Iterator[tuple[str, Array]]:
    # Each mapped archive holds a file open.
    read = lru_cache(64)(lambda name: mapped(locate(name, path.resolve().parent)))
    for number, (key, *rest) in numbered_fields(path, 1):
        place = f"{path}:{number}: {key}"
        found = re.fullmatch(r"([^|\0]+?)(?::([0-9]{1,18}))?", "".join(rest))
        if not found:
            raise VoxcueError(f"{place} needs FILE:OFFSET; for a command, run copy-vector first")
        try:
            content = read(found[1])
        except OSError as error:
            raise VoxcueError(f"{place}: {error}: correct its path") from None
        yield key, _vector(decode(Decoder(content, int(found[2] or 0)), place), place)


def _vector(value: Array | Wave, place: str) -> Array:
    """A matrix of one row will do."""
    if isinstance(value, Wave) or value.dtype.kind != "f" or not 0 < value.shape[-1] == value.size:
        raise VoxcueError(f"{place} is no Kaldi vector: give one per recording")
    return value.ravel().astype(np.float32, copy=False)
