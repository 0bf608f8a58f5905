"""Finding the audio that a table names without its folder or its suffix."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from voxcue.corpus.folders import AUDIO_SUFFIXES, audio_files, has_audio_suffix

AUDIO_FOLDERS = ("audio", "clips", "recordings", "wav", "wavs")
"""Where the audio lies when the table has a folder of its own, such as meta/."""


class Found(NamedTuple):
    files: list[Path]
    folders: list[Path]
    """Those of that name, if `files` are what they hold."""


def find_audio(names: Collection[str], home: Path, with_neighbours: bool) -> dict[str, Found]:
    """Below `home`, or else in the audio folders beside it. Names that fit nothing are left out."""
    found = _search(names, [home])
    if not found and with_neighbours:
        found = _search(names, [home.parent / name for name in AUDIO_FOLDERS])
    return found


def without_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in AUDIO_SUFFIXES else name


def _search(names: Collection[str], roots: list[Path]) -> dict[str, Found]:
    """A name is the end of a file's path; else that with any suffix; else the end of a folder's."""
    tails = {name: str(PurePosixPath(name.replace("\\", "/"))) for name in names}
    depths = {tail.count("/") + 1 for tail in tails.values()}
    stems = {without_suffix(tail) for tail in tails.values()}
    files: dict[str, list[Path]] = defaultdict(list)
    held: dict[str, list[tuple[Path, Path]]] = defaultdict(list)
    for root in roots:
        for file in audio_files(root, has_audio_suffix):
            parts = file.parts[len(root.parts) - 1 :]
            for stem in stems.intersection(map(without_suffix, _tails(parts, depths))):
                files[stem].append(file)
            for up in range(1, len(parts) - 1):
                for stem in stems.intersection(_tails(parts[:-up], depths)):
                    held[stem].append((file, file.parents[up - 1]))

    found = {}
    for name, tail in tails.items():
        if own := files.get(without_suffix(tail)):
            found[name] = Found([f for f in own if f.as_posix().endswith(tail)] or own, [])
        elif pairs := held.get(tail):
            found[name] = Found([file for file, _ in pairs], sorted({home for _, home in pairs}))
    return found


def _tails(parts: tuple[str, ...], depths: Collection[int]) -> Iterator[str]:
    return ("/".join(parts[-depth:]) for depth in depths)
