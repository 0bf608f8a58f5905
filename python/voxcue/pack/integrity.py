"""Whether a pack's files are as they were written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from voxcue.errors import VoxcueError, examples
from voxcue.ownership import file_digest

CHECKED_AT_ONCE = 1 << 20
"""Bytes. A larger file is checked when it is first used, so that a large pack opens quickly."""


def damaged(folder: Path, names: Iterable[str]) -> VoxcueError:
    return VoxcueError(f"{folder} is damaged, in {examples(list(names))}: copy it again")


def require_listed_files(folder: Path, sizes: Mapping[str, int]) -> None:
    """Files that a file manager leaves, such as `._*` and `Thumbs.db`, do no harm."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    if links := [path for path in paths.values() if path.is_symlink()]:
        raise VoxcueError(f"{folder} holds links ({examples(links)}): a pack has only plain files")
    found = {name: path.stat().st_size for name, path in paths.items() if path.is_file()}
    if lacking := [name for name, size in sizes.items() if found.get(name) != size]:
        raise VoxcueError(f"{folder} lacks all or part of {examples(lacking)}: copy it again")
    # A model takes every array in its folder, so one from another pack would change its scores.
    homes = {name.partition("/")[0] for name in sizes}
    unlisted = map(PurePosixPath, sorted(found.keys() - sizes.keys()))
    if strays := [path for path in unlisted if path.match("[!.]*.npy") and path.parts[0] in homes]:
        raise VoxcueError(f"{folder} holds arrays that are not its own: remove {examples(strays)}")


@dataclass
class Checksums:
    folder: Path
    unchecked: dict[str, str] = field(default_factory=dict)

    def verify(self, names: Iterable[str]) -> None:
        """Each file is read once."""
        due = {name: self.unchecked[name] for name in names if name in self.unchecked}
        if wrong := [name for name in due if file_digest(self.folder / name) != due[name]]:
            raise damaged(self.folder, wrong)
        self.unchecked = {name: each for name, each in self.unchecked.items() if name not in due}

    def verify_under(self, kind: str, names: Iterable[str]) -> None:
        """The files of these streams, systems or detectors."""
        homes = tuple(f"{kind}/{name}/" for name in names)
        self.verify([name for name in self.unchecked if name.startswith(homes)])
