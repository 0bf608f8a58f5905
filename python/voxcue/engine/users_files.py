"""Finds the files that a conf names: models and archives, a user's own parts, the corpus's script.

A relative path starts at the file that holds it, or else at the one given as --conf. It is replaced
by the whole path, since the recipe runs in the work folder.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from voxcue.downloads import HUB
from voxcue.engine.conf_files import Entry, Tree
from voxcue.engine.inheritance import subtables
from voxcue.engine.parts import OWN
from voxcue.engine.settings import Settings, fields_of
from voxcue.engine.validation import Fault
from voxcue.errors import VoxcueError, choices
from voxcue.extractor import External

MADE_BY_THE_RECIPE = ("data/", "exp/")


def locate_parts(tree: Tree, conf: Path) -> list[str]:
    """The folders of the user's parts. Each part keeps only its file's name and its class's."""
    back_ends = [t for each in subtables(tree["system"]).values() for t in subtables(each).values()]
    named = [
        (table, key, entry)
        for table in (*subtables(tree["stream"]).values(), *back_ends)
        for key in ("extractor", "backend")
        if isinstance(entry := table.get(key), Entry) and OWN in str(entry.value)
    ]
    folders = set()
    for table, key, entry in named:
        file, _, name = str(entry.value).rpartition(":")
        if not (path := _located(file, entry.file, conf)).is_file():
            raise VoxcueError(f"{entry}: {_absent(path)}")
        folders.add(str(path.parent))
        table[key] = replace(entry, value=f"{path.name}:{name}")
    return sorted(folders)


def locate_externals(tree: Tree, conf: Path, settings: Settings) -> Iterator[Fault]:
    for stream, table in subtables(tree["stream"]).items():
        for key, name in fields_of(settings.extractor(stream), External).items():
            if not name.startswith((*MADE_BY_THE_RECIPE, HUB)):
                entry = table.get(key)
                entry = entry if isinstance(entry, Entry) else Entry(name, conf, ("stream", stream))
                if (path := _located(name, entry.file, conf)).exists():
                    table[key] = replace(entry, value=str(path))
                else:
                    yield Fault(("stream", stream, key), _absent(path))


def locate_script(tree: Tree, conf: Path, root: Path) -> Iterator[Fault]:
    """The recipe's own scripts keep their names, which lead to them in the work folder too."""
    entry = tree["prepare"]
    assert isinstance(entry, Entry)
    name = str(entry.value)
    path = _located(name, entry.file, conf, root / "run.sh")
    if not path.is_file():
        if name and not shutil.which(name):
            known = [f"local/{each.name}" for each in sorted(root.glob("local/prepare_*.sh"))]
            yield Fault(["prepare"], f"there is no {path}; {choices(name, known)}")
    elif not os.access(path, os.X_OK):
        yield Fault(["prepare"], f"it cannot be run; use: chmod +x {path}")
    else:
        is_shipped = path.parent == root.resolve() / "local"
        tree["prepare"] = replace(entry, value=f"local/{path.name}" if is_shipped else str(path))


def _located(name: str, *confs: Path) -> Path:
    paths = [(conf.parent / Path(name).expanduser()).resolve() for conf in confs]
    return next((path for path in paths if path.exists()), paths[0])


def _absent(path: Path) -> str:
    beside = sorted(each.name for each in path.parent.glob(f"*{path.suffix}"))
    return f"there is no {path}" + (f"; {choices(path.name, beside)}" if beside else "")
