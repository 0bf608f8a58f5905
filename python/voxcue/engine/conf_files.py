"""Reads conf files, and remembers which file set each value.

utils/install.py uses this before anything is installed: the standard library only.
"""

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from voxcue.errors import VoxcueError, choices


@dataclass(frozen=True)
class Entry:
    """A value, and where it is written."""

    value: object
    file: Path = field(compare=False)
    keys: tuple[str, ...] = field(compare=False)

    def __str__(self) -> str:
        value = json.dumps(self.value, default=str, ensure_ascii=False)
        return f"{self.file}: {'.'.join(self.keys)} = {value}"


type Tree = dict[str, Tree | Entry]


def read_conf(path: Path, shared: Path, includers: tuple[Path, ...] = ()) -> Tree:
    """A file's tables, over those of the file that it includes: from beside it, or `shared`."""
    if path.resolve() in includers:
        raise VoxcueError(f"{path} includes itself")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise VoxcueError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if (name := table.pop("include", "")) == "":
        return entered(table, path)
    if not isinstance(name, str):
        raise VoxcueError(f'{path}: include takes one file, as in include = "folder.conf"')
    for folder in (path.parent, shared):
        if (included := folder / Path(name).expanduser()).is_file():
            base = read_conf(included, shared, (*includers, path.resolve()))
            return merged(base, entered(table, path))
    known = {p.name for folder in (path.parent, shared) for p in folder.glob("*.conf") if p != path}
    raise VoxcueError(f'{path}: include = "{name}": no such file; {choices(name, sorted(known))}')


def entered(table: Mapping[str, object], file: Path, keys: tuple[str, ...] = ()) -> Tree:
    return {
        key: entered(value, file, (*keys, key))
        if isinstance(value, dict)
        else Entry(value, file, (*keys, key))
        for key, value in table.items()
    }


def merged(base: Tree, changes: Tree) -> Tree:
    """`changes` over `base`. A table that names another part starts afresh."""
    if "backend" in base and not changes:  # as in `rival = {}`
        return {}
    if any(changes.get(key, base[key]) != base[key] for key in {"extractor", "backend"} & {*base}):
        return dict(changes)
    result = dict(base)
    for key, new in changes.items():
        old = base.get(key)
        result[key] = merged(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return result


def plain(tree: Tree) -> dict[str, object]:
    return {
        key: item.value if isinstance(item, Entry) else plain(item) for key, item in tree.items()
    }


def entries(tree: Tree | Entry) -> Iterator[Entry]:
    if isinstance(tree, Entry):
        yield tree
    else:
        for item in tree.values():
            yield from entries(item)
