"""A trained system's arrays on disk.

Impostors and cohorts are most of a model pack. They are only ever used in long inner products,
where rounding errors cancel, so a byte a number serves. Other large matrices take two.
"""

from pathlib import Path

import numpy as np

from voxcue.arrays import Array, Arrays, load_arrays, save_arrays

BULKY = ("impostors", "models", "probes")
FEWEST_ROUNDED = 2048
"""Columns. Shorter rows would save little, and lose more."""
HALVED, FEWEST_HALVED = ("eigenchannels", "nap", "scores"), 1 << 16
HALF_RANGE = 1e-2, 1e4
"""Of a matrix's largest number, for 16-bit numbers to keep three digits."""
CODES, ROWS, COLUMNS = ".codes", ".rows", ".columns"


def save_compactly(folder: Path, arrays: Arrays) -> None:
    for name, array in arrays.items():
        is_bulky = name in BULKY and array.ndim == 2 and array.shape[1] >= FEWEST_ROUNDED
        save_arrays(folder, _rounded(name, array) if is_bulky else {name: _halved(name, array)})


def load_expanded(folder: Path) -> dict[str, Array]:
    arrays = load_arrays(folder)
    for name in BULKY:
        if name + CODES in arrays:
            arrays[name] = arrays.pop(name + CODES) * arrays.pop(name + COLUMNS)
            arrays[name] *= arrays.pop(name + ROWS)
    return arrays


def _halved(name: str, array: Array) -> Array:
    is_large = name in HALVED and array.size >= FEWEST_HALVED
    fits = is_large and HALF_RANGE[0] < np.abs(array).max() < HALF_RANGE[1]
    return array.astype(np.float16) if fits else array


def _rounded(name: str, matrix: Array) -> Arrays:
    rows = np.linalg.norm(matrix, axis=1, keepdims=True).astype(np.float32).clip(min=1e-20)
    scaled = matrix / rows
    columns = (np.abs(scaled).max(axis=0) / 127).astype(np.float32).clip(min=1e-20)
    codes = np.rint(scaled / columns).astype(np.int8)
    return {name + CODES: codes, name + ROWS: rows, name + COLUMNS: columns}
