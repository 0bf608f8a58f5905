"""Reads `conf/`: the shared tables first, then a corpus's file over them."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from voxcue.errors import VoxcueError

SHARED = ("recipe.conf", "streams/*.conf", "systems/*.conf", "tasks/*.conf")
NAMED_TABLES = ("stream", "system", "combination", "task")
SYSTEM_KEYS = ("representation", "verify", "classify", "asr", "part", "family", "extra", "best_of")
OWN_KEYS = {
    "system": ("verification", SYSTEM_KEYS),
    "combination": ("combiner", ("of", "best", "system")),
}
"""The table that holds each kind's defaults, and its other keys."""


def resolve(conf: Path, shared: Path, systems: Sequence[str] = ()) -> dict[str, Any]:
    """All settings, with `systems` as the list of those that are switched on."""
    settings: dict[str, Any] = {}
    for path in [path for pattern in SHARED for path in sorted(shared.glob(pattern))]:
        settings = merged(settings, _read(path, shared))
    own = _read(conf, shared)
    _refuse_unknown(own, {*settings, "systems"}, f"{conf}")
    for name in ("augment", "verification", "side_information", "combiner", "asr", "demo"):
        _refuse_unknown(own.get(name, {}), settings[name], f"{conf}: [{name}]")
    settings = merged(settings, own)
    for kind in NAMED_TABLES:
        tables = settings.get(kind, {})
        settings[kind] = {name: _inherited(tables, name, kind) for name in tables}
    for kind, (defaults, keys) in OWN_KEYS.items():
        for name, table in settings[kind].items():
            _refuse_unknown(table, {*settings[defaults], *keys}, f"[{kind}.{name}]")
    settings["systems"] = _switched_on(settings, systems or settings.get("systems", ()))
    return settings


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`changes` over `base`. A table that names another class starts afresh."""
    if any(changes.get(key, base[key]) != base[key] for key in {"extractor", "backend"} & {*base}):
        return dict(changes)
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def _refuse_unknown(table: Mapping[str, Any], known: Collection[str], place: str) -> None:
    if unknown := sorted(table.keys() - set(known)):
        raise VoxcueError(
            f"{place}: no setting '{unknown[0]}'; there are {', '.join(sorted(known))}"
        )


def _read(path: Path, shared: Path, includers: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in includers:
        raise VoxcueError(f"{path} includes itself")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise VoxcueError(f"{path}: {error}. Settings are TOML, in UTF-8") from None
    if name := table.pop("include", None):
        included = path.parent / name if (path.parent / name).exists() else shared / name
        return merged(_read(included, shared, (*includers, path.resolve())), table)
    return table


def _inherited(
    tables: Mapping[str, Any], name: str, kind: str, heirs: tuple[str, ...] = ()
) -> dict[str, Any]:
    if name not in tables or name in heirs:
        raise VoxcueError(f"[{kind}.{heirs[-1]}]: like = '{name}' leads to no other {kind}")
    table = dict(tables[name])
    parent = table.pop("like", None)
    return merged(_inherited(tables, parent, kind, (*heirs, name)), table) if parent else table


def _switched_on(settings: Mapping[str, Any], asked: Sequence[str]) -> list[str]:
    systems, combinations = settings["system"], settings["combination"]
    usable = {
        name
        for name, table in systems.items()
        if table.get("extra") in (None, *settings.get("extras", ()))
    }

    def members(name: str) -> set[str]:
        if name in combinations:
            listed = combinations[name].get("of")
            return {m for member in listed for m in members(member)} if listed else usable
        if name not in systems:
            known = ", ".join([*systems, *combinations])
            raise VoxcueError(f"no system is named '{name}'; there are: {known}")
        if name not in usable:
            raise VoxcueError(f'{name} needs extras = ["{systems[name]["extra"]}"] in the conf')
        return {name}

    chosen = {member for name in asked for member in members(name)} if asked else usable
    return [name for name in systems if name in chosen]
