"""Tells damage in a pack of format 1, which lists no checksums."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError

import numpy as np
import xxhash

from voxcue.arrays import Array
from voxcue.engine.settings import Settings
from voxcue.errors import VoxcueError
from voxcue.ownership import file_digest
from voxcue.pack.integrity import damaged

DENSE = {
    *("biases", "channels", "code", "coefficients", "diagonal", "eigenchannels", "ends", "kernel"),
    *("layer_sizes", "length", "means", "names", "parameters", "phones", "precisions"),
    *("probabilities", "projection", "root_weights", "scores", "shapes", "sizes", "staying"),
    *("variances", "voices", "hidden", "output", "codes", "gaussians", "weights", "mean"),
}
"""Arrays in which training leaves no more than a few zeros in a row."""
SPARSE = {
    *("centre", "gains", "held_out", "impostors", "models", "nap", "pdfs", "places", "planes"),
    *("probes", "quantiles"),
}
"""Arrays that may have many, but not for a third of their length."""
NOT_ALL_ZERO = {"backoffs", "classes", "offsets", "speakers"}


def require_undamaged(folder: Path, names: Collection[str], settings: Settings) -> None:
    """By the stamp that the recipe left in it, or where that is lost, by runs of zeros."""
    stamp = _stamp(folder, [*names, "pack.json"])
    if stamp and stamp in _digests(folder, [*names, "pack.json"], settings):
        return
    if zeroed := [name for name in names if _is_zeroed(folder / name)]:
        raise damaged(folder, zeroed)
    if stamp:
        raise VoxcueError(
            f"{folder} is damaged: copy it again. If you changed it yourself, remove its .stamp"
        )


def _stamp(folder: Path, names: list[str]) -> str:
    """The digest that it had when it was written; none if the stamp is for other files."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stamp = json.loads((folder / ".stamp").read_bytes())
        if stamp["sizes"] == {name: (folder / name).stat().st_size for name in names}:
            return str(stamp["digest"])
    return ""


def _digests(folder: Path, names: list[str], settings: Settings) -> Iterator[str]:
    """Empty folders counted too. A copy may lose them, but the built-in parts left one kind."""
    files = {name: file_digest(folder / name) for name in names}
    empty = [path for path in folder.rglob("*") if path.is_dir() and not any(path.iterdir())]
    of_words = [
        f"streams/{name}/model"
        for name, table in settings.stream.items()
        if table["extractor"] == "word_ngrams" and not table.get("pieces")
    ]
    for folders in (of_words, [path.relative_to(folder).as_posix() for path in empty]):
        yield _digest(files | dict.fromkeys(folders, _digest({})))


def _digest(digests: Mapping[str, str]) -> str:
    """Of a folder, from those of the paths below it, as release 0.1.0 made it."""
    below: dict[str, dict[str, str]] = {}
    for name, digest in digests.items():
        child, _, rest = name.partition("/")
        below.setdefault(child, {})[rest] = digest
    contents = [(child, own.get("") or _digest(own)) for child, own in sorted(below.items())]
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
    except ValueError, EOFError, SyntaxError, TokenError:  # the last two from a torn header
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
