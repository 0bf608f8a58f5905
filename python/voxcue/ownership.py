"""Which files voxcue wrote. It replaces and removes no others.

A folder's hidden ledger has a line for each file written there: its name, its digest and the
command that wrote it. The line goes in before the file does, so a kill leaves no file unlisted.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from voxcue.errors import VoxcueError

LEDGER = ".written-by-voxcue"
STAMP = ".stamp"
RECIPE = "voxcue step"
"""The writer of all that no argument names. It may replace what any step wrote."""

_claims: dict[Path, str] = {}


class Ledger:
    """Tells the files that the running command may replace in `folder`."""

    def __init__(self, folder: Path, becomes: Path | None = None) -> None:
        """`becomes` is where a scratch folder is going."""
        self.folder, self._place = folder, (becomes or folder).resolve()
        self._entries: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for name, digest, writer in _lines(folder):
            self._entries[name].add((digest, writer))

    def has_entries(self) -> bool:
        return any(self._digests(self.folder / name) for name in self._entries)

    def listed(self) -> list[Path]:
        """What this command wrote here and is still there, whether edited since or not."""
        paths = (self.folder / name for name in self._entries)
        return [path for path in paths if path.is_file() and self._digests(path)]

    def owns(self, path: Path) -> bool:
        digests = self._digests(path)
        return bool(digests) and path.is_file() and file_digest(path) in digests

    def require(self, paths: Iterable[Path]) -> None:
        """Refuse unless each is absent, empty, or as this command left it."""
        for path in paths:
            if path.exists() and path.stat().st_size and not self.owns(path):
                why = "has changed since voxcue wrote it" if self._digests(path) else ""
                raise VoxcueError(
                    f"{shown(path)} {why or 'was not written by this command'}, and would be "
                    "overwritten: move or delete it, or choose another output"
                )

    def add(self, contents: Mapping[Path, Path], by_anyone: bool = False) -> None:
        """List each path as about to hold what its value holds now."""
        lines = []
        for path, source in contents.items():
            name = self._name(path)
            entry = file_digest(source), "" if by_anyone else _writer(self._place / name)
            if entry not in self._entries[name]:
                self._entries[name].add(entry)
                lines.append("\n" + json.dumps([name, *entry]))  # a cut line spoils no other
        if lines:
            # One for each user, since a folder such as /tmp is shared.
            with (self.folder / f"{LEDGER}.{os.getuid()}").open("a", encoding="ascii") as file:
                file.write("".join(lines))

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _digests(self, path: Path) -> set[str]:
        name = self._name(path)
        entries, own = self._entries.get(name, set()), _writer(self._place / name)
        return {digest for digest, writer in entries if not writer or writer.startswith(own)}


@contextmanager
def claimed(output: Path, command: str, inputs: Iterable[Path]) -> Iterator[None]:
    """Refuse an output that is taken or is an input. In the block, `command` is its writer."""
    place = output.resolve()
    _claims[place] = command
    try:
        if not is_stream(output):
            at_stake = Ledger(place).listed() if place.is_dir() else [place]
            for path in filter(Path.exists, inputs):
                if any(each.is_file() and each.samefile(path) for each in at_stake):
                    raise VoxcueError(f"{path} is an input too: choose another output")
            if place.is_file():
                Ledger(place.parent).require([place])
        yield
    finally:
        del _claims[place]


def adopt(folder: Path, paths: Iterable[Path]) -> None:
    """List files that are known to be from release 0.1, which kept no ledger."""
    if not any(folder.glob(f"{LEDGER}.*")):
        Ledger(folder).add({path: path for path in paths if path.is_file()}, by_anyone=True)


def is_stream(path: Path) -> bool:
    """A device, a pipe, or an open file such as /dev/stdout."""
    is_open = str(path.absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_open or (path.exists() and not path.is_file() and not path.is_dir())


def file_digest(path: Path) -> str:
    hasher = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _writer(place: Path) -> str:
    return next((name for claim, name in _claims.items() if place.is_relative_to(claim)), RECIPE)


def _lines(folder: Path) -> Iterator[tuple[str, str, str]]:
    ledgers = list(folder.glob(f"{LEDGER}.*"))
    for ledger in ledgers:
        for line in ledger.read_bytes().splitlines() if os.access(ledger, os.R_OK) else ():
            with suppress(ValueError, TypeError):
                name, digest, writer = json.loads(line)
                if _is_below(name):
                    yield name, digest, writer
    if not ledgers:
        yield from ((name, file_digest(folder / name), "") for name in _stamped(folder))


def _stamped(folder: Path) -> list[str]:
    """Release 0.1 listed a folder's files in its stamp, by size and without the logs."""
    try:
        sizes = json.loads((folder / STAMP).read_bytes())["sizes"]
    except OSError, ValueError, KeyError, TypeError:
        return []
    found = {
        path.relative_to(folder).as_posix(): path.stat().st_size
        for path in folder.rglob("*")
        if path.is_file()
    }
    return [STAMP] + [
        name
        for name, size in found.items()
        if sizes.get(name) == size or (name.startswith("log/") and name.endswith(".log"))
    ]


def _is_below(name: str) -> bool:
    """A ledger may come with someone's folder."""
    return not Path(name).is_absolute() and ".." not in Path(name).parts
