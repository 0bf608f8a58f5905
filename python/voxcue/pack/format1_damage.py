"""Tells damage in a pack of format 1, which lists no checksums."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from voxcue.arrays import Array
from voxcue.pack.integrity import checksum, damaged

DENSE = {
    *("biases", "channels", "code", "coefficients", "diagonal", "eigenchannels", "ends", "kernel"),
    *("layer_sizes", "length", "means", "names", "parameters", "phones", "precisions"),
    *("probabilities", "projection", "root_weights", "scores", "shapes", "sizes", "staying"),
    *("variances", "voices", "hidden", "output", "codes", "gaussians", "weights", "mean"),
}
"""Arrays in which training leaves no more than a few zeros in a row."""
SPARSE = {
    *("centre", "gains", "held_out", "impostors", "models", "nap", "pdfs", "places", "planes"),
    *("probes", "quantiles", "speakers"),
}
"""Arrays that may have many, but not for a third of their length."""
NOT_ALL_ZERO = {"backoffs", "classes", "offsets"}


def require_undamaged(folder: Path, names: Collection[str]) -> None:
    """By the stamp that the recipe left in it, or where that is lost, by runs of zeros."""
    matches = _matches_stamp(folder, [*names, "pack.json"])
    if not matches:
        zeroed = [name for name in names if _is_zeroed(folder / name)]
        if zeroed or matches is not None:
            raise damaged(folder, zeroed or ["a file that cannot be told"])


def _matches_stamp(folder: Path, names: list[str]) -> bool | None:
    """None if it has no stamp, or one for other files."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stamp = json.loads((folder / ".stamp").read_bytes())
        if stamp["sizes"] == {name: (folder / name).stat().st_size for name in names}:
            return bool(stamp["digest"] == _digest(folder, names))
    return None


def _digest(path: Path, names: list[str]) -> str:
    """As release 0.1.0 made it, of the files with these names below `path`."""
    if path.is_file():
        return checksum(path)
    below: dict[str, list[str]] = {}
    for child, _, rest in (name.partition("/") for name in names):
        below.setdefault(child, []).append(rest)
    contents = [(child, _digest(path / child, below[child])) for child in sorted(below)]
    return xxhash.xxh3_64_hexdigest(json.dumps(contents).encode())


def _is_zeroed(path: Path) -> bool:
    if path.suffix != ".npy":
        data = np.fromfile(path, np.uint8)
        is_text = path.suffix in (".txt", ".json", ".int") or path.name == "delta_opts"
        if is_text or (path.suffix == ".dubm" and bytes(data[:2]) != b"\0B"):
            return not data.all()
        return _longest_zeros(data) > max(len(data) / 5, 16)
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError):
        return True
    kind, zeros = path.stem.rpartition(".")[2], _longest_zeros(array)
    row = array[0].size if array.ndim > 1 and array.size else 1
    if kind in DENSE:
        return zeros > min(array.size / 5, 500) and (zeros > 1 or array.size <= 2)
    if kind in SPARSE:
        return zeros > max(array.size / 3, row) or zeros == array.size > 0
    return kind in NOT_ALL_ZERO and zeros == array.size > 2


def _longest_zeros(array: Array) -> int:
    is_zero = array.ravel("K") == array.dtype.type()
    edges = np.flatnonzero(np.diff(is_zero, prepend=False, append=False))
    return int((edges[1::2] - edges[::2]).max(initial=0))
