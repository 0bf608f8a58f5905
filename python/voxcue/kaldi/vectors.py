"""Vectors that other toolkits wrote, as a Kaldi ark or scp, binary or text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import read_archive
from voxcue.kaldi.index import Index
from voxcue.kaldi.values import Wave

INDEX = "vectors.scp"
"""In a prepared data directory, in place of wav.scp."""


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
    return ((key, as_vector(value, f"{path}: {key[:80]!r}")) for key, value in read_archive(path))


def _index(path: Path) -> Iterator[tuple[str, Array]]:
    index = Index.read(path)
    vectors = index.take(np.arange(len(index.ids)), as_vector) if len(index.ids) else ()
    return zip(index.ids, vectors, strict=True)


def as_vector(value: Array | Wave, place: str) -> Array:
    """A matrix of one row will do."""
    if isinstance(value, Wave) or value.dtype.kind != "f" or not 0 < value.shape[-1] == value.size:
        raise VoxcueError(f"{place} is no Kaldi vector: give one per recording")
    return value.ravel().astype(np.float32, copy=False)
