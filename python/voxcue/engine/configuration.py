"""Reads `conf/` and then a corpus's file over it, and refuses every fault before any work."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from voxcue.engine.checks import cycles, part_faults, stream_faults
from voxcue.engine.conf_files import Entry, Tree, entered, entries, merged, plain, read_conf
from voxcue.engine.inheritance import completed, subtables
from voxcue.engine.parts import allow_parts_in
from voxcue.engine.recipe_checks import recipe_faults
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.tables import Location, built
from voxcue.engine.users_files import locate_externals, locate_parts, locate_script
from voxcue.engine.validation import LACKS, Fault, faults_in
from voxcue.errors import VoxcueError, choices, nearest

SHARED = ("recipe.conf", "streams/*.conf", "systems/*.conf", "tasks/*.conf")
MOST_FAULTS = 10
LABELS = "label_columns"
"""The key of `[corpus]` that --labels sets, for every layout."""

Check = Callable[[RecipeSettings], Iterable[Fault]]


def resolve(
    conf: Path,
    shared: Path,
    systems: Sequence[str] = (),
    checks: Sequence[Check] = (),
    options: Mapping[str, object] = {},
) -> dict[str, object]:
    """What settings.json holds, with `systems` as the list of those that are switched on.

    `options` are those of the command line, which go over the conf's.
    """
    tree, own = entered({"prepare": "", "systems": []}, conf), read_conf(conf, shared)
    for path in _defaults(shared, plain(own).get("extras")):
        tree = merged(tree, read_conf(path, shared))
    tree = merged(tree, own)
    tree = completed(merged(tree, entered(options, Path("the command line"))), conf)
    refuse = _Refusal(tree, conf, shared)
    refuse(_not_finite(tree))
    folders = locate_parts(tree, conf)
    allow_parts_in(folders)
    tree |= entered({"part_folders": folders}, conf)

    # Each check can count on what those before it have passed.
    refuse(faults_in(RecipeSettings, plain(tree)))
    refuse(locate_script(tree, conf, shared.parent))
    settings = built(RecipeSettings, plain(tree))
    refuse(part_faults(settings))
    refuse(fault for check in (stream_faults, recipe_faults, *checks) for fault in check(settings))
    refuse(cycles(settings))
    refuse(locate_externals(tree, conf, settings))
    return plain(tree) | {"systems": _switched_on(settings, systems or settings.systems)}


def _defaults(shared: Path, extras: object) -> Iterator[Path]:
    """The files under a corpus's: those that all share, then one for each extra that has any."""
    for pattern in SHARED:
        yield from sorted(shared.glob(pattern))
    if isinstance(extras, list):
        yield from (path for path in sorted(shared.glob("extras/*.conf")) if path.stem in extras)


@dataclass(frozen=True)
class _Refusal:
    """Names each fault as it is written, in the file that set it."""

    tree: Tree
    conf: Path
    shared: Path

    def __call__(self, faults: Iterable[Fault]) -> None:
        cures: dict[str, str] = {}
        for fault in faults:  # every table that inherits a value has its fault too
            cures.setdefault(self._place(fault.location), self._cure(fault))
        lines = [f"{place}: {cure}" for place, cure in cures.items()]
        if more := lines[MOST_FAULTS:]:
            lines[MOST_FAULTS:] = [f"and {len(more)} more"]
        if lines:
            raise VoxcueError("\n".join(lines))

    def _cure(self, fault: Fault) -> str:
        """A table that lacks what it must have may be another's, misspelt."""
        if len(fault.location) == 2 and fault.cure.startswith(LACKS):
            kind, name = map(str, fault.location)
            if meant := nearest(name, subtables(self.tree[kind]).keys() - {name}):
                return f'{fault.cure}; or did you mean "{meant}"?'
        return fault.cure

    def _place(self, location: Location) -> str:
        found: Tree | Entry = self.tree
        for key in location:
            if isinstance(found, dict):
                found = found.get(str(key), {})
        if isinstance(found, Entry):
            return str(found)
        # Many files may have written to a table. The user's is likeliest to be at fault.
        files = [entry.file for entry in entries(found)]
        own = [file for file in files if file == self.conf or self.shared not in file.parents]
        return f"{(own or files or [self.conf])[-1]}: [{'.'.join(map(str, location))}]"


def _not_finite(tree: Tree, at: Location = ()) -> Iterator[Fault]:
    for key, item in tree.items():
        if isinstance(item, dict):
            yield from _not_finite(item, (*at, key))
            continue
        values = item.value if isinstance(item.value, list) else [item.value]
        if any(isinstance(value, float) and not math.isfinite(value) for value in values):
            yield Fault((*at, key), "give a finite number")


def _switched_on(settings: RecipeSettings, asked: Sequence[str]) -> list[str]:
    systems, combinations = settings.system, settings.combination
    usable = {name for name, each in systems.items() if each.extra in ("", *settings.extras)}

    def members(name: str) -> set[str]:
        if name in combinations:
            listed = combinations[name].of
            return {m for member in listed for m in members(member)} if listed else usable
        # --labels uses what is installed, with no conf to say so.
        if name in systems and name not in usable and not settings.corpus.get(LABELS):
            raise VoxcueError(f'{name} needs extras = ["{systems[name].extra}"] in the conf')
        return {name}

    for name in asked:
        if name not in (known := [*systems, *combinations]):
            raise VoxcueError(f"no system is named '{name}'; {choices(name, known)}")
    chosen = {member for name in asked for member in members(name)} if asked else usable
    return [name for name in systems if name in chosen]
