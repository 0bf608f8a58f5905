"""Finds a corpus's vectors, and makes one index of them. No vector is copied."""

import logging
import os
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from voxcue.arrays import Array
from voxcue.corpus.keyed import Keyed, first_of_each, joined, strings
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.index import Index
from voxcue.kaldi.vectors import as_vector
from voxcue.prepare.kaldi_outputs import refuse_mixture
from voxcue.prepare.kaldi_setups import VECTORS, Globs, found

log = logging.getLogger(__name__)

FOLDERS = ("", "*/", "*/*/", "*/*/*/")
NAMES = ("[ix]vector*", "vector*", "embed*")
USUAL = (
    [*VECTORS, *(f"{folder}[ix]vector.scp" for folder in FOLDERS)],
    *([folder + name + end for folder in FOLDERS for name in NAMES] for end in (".scp", ".ark")),
    ["*.ark", "*/*.ark"],
)
"""The first of these that matches anything."""
COMPARED_AT_ONCE = 4096


def vector_places(setup: Path, patterns: Globs) -> Keyed:
    """By id, `archive:offset` with the archive's whole path."""
    paths = next(
        filter(None, (found(setup, each) for each in ([patterns] if patterns else USUAL))), []
    )
    indexes = [index for index in map(Index.read, paths) if index.ids]
    if not indexes:
        raise VoxcueError(
            f"{setup} has no vectors in {patterns or 'an xvector.scp, ivector.scp or ark'}: "
            "name their scp or ark files in [corpus] vectors"
        )
    log.info("the vectors are in %s", examples([os.path.relpath(path, setup) for path in paths]))
    index = _joined(indexes)
    refuse_mixture({str(path.parent) for path in index.archives}, setup)
    index.take(np.unique(index.archive, return_index=True)[1], as_vector)  # refuses other sizes
    keys = strings(index.ids)
    rows, firsts = first_of_each(keys)
    _refuse_differences(index, rows[rows != firsts], firsts[rows != firsts])
    archives = strings([str(path) for path in index.archives]).take(index.archive)
    places = joined(archives, ":", pa.array(index.offset).cast(pa.large_string()))
    return Keyed(keys, places).only(rows[rows == firsts])


def _joined(indexes: list[Index]) -> Index:
    paths = [[path.resolve() for path in index.archives] for index in indexes]
    numbers = {path: n for n, path in enumerate(dict.fromkeys(chain(*paths)))}
    archive = [
        np.array([numbers[path] for path in own])[index.archive]
        for own, index in zip(paths, indexes, strict=True)
    ]
    ids = list(chain(*(index.ids for index in indexes)))
    offsets = [index.offset for index in indexes]
    return Index(ids, list(numbers), np.concatenate(archive), np.concatenate(offsets))


def _refuse_differences(index: Index, again: Array, first: Array) -> None:
    """Recipes list a vector in several indexes, and may extract it twice."""
    apart = (index.archive[again] != index.archive[first]) | (
        index.offset[again] != index.offset[first]
    )
    pairs = np.column_stack([first, again])[apart]
    for start in range(0, len(pairs), COMPARED_AT_ONCE):
        some = pairs[start : start + COMPARED_AT_ONCE]
        ones, others = (index.take(rows, as_vector) for rows in some.T)
        for pair in some[~np.isclose(ones, others, 1e-3, 1e-3, equal_nan=True).all(axis=1)][:1]:
            one, other = (index.archives[n] for n in index.archive[pair])
            raise VoxcueError(
                f"{index.ids[pair[0]]} has different vectors in {one} and {other}: "
                "name one extractor's in [corpus] vectors"
            )
