"""Fills in what a conf's tables leave out: from the one that each is `like`, then from defaults."""

from pathlib import Path

from voxcue.engine.conf_files import Entry, Tree, entered, merged
from voxcue.engine.recipe_settings import BankDefaults, RecognizerSettings
from voxcue.engine.tables import field_types
from voxcue.errors import VoxcueError, choices


def completed(tree: Tree, conf: Path) -> Tree:
    tree = dict(tree)
    for kind in ("stream", "system", "combination", "task", "derived"):
        tables = {name: _table(each) for name, each in _table(tree[kind]).items()}
        tree[kind] = {
            name: merged(_defaults(tree, kind, name, conf), _inherited(tables, name))
            for name in tables
        }
    return tree | {"recognizers": _with_banks(_table(tree["recognizers"]))}


def _table(item: Tree | Entry) -> Tree:
    if isinstance(item, Entry):
        raise VoxcueError(f"{item}: give a table")
    return item


def subtables(tree: Tree | Entry) -> dict[str, Tree]:
    items = tree.items() if isinstance(tree, dict) else ()
    return {name: item for name, item in items if isinstance(item, dict)}


def _defaults(tree: Tree, kind: str, name: str, conf: Path) -> Tree:
    if kind == "task":
        return entered({"label": name, "sets": [name]}, conf, (kind, name))
    home = {"system": "verification", "combination": "combiner"}.get(kind, "")
    return _table(tree.get(home, {}))


def _inherited(tables: dict[str, Tree], name: str, heirs: tuple[str, ...] = ()) -> Tree:
    table = dict(tables[name])
    if not isinstance(like := table.get("like"), Entry):
        return table
    del table["like"]
    parent = str(like.value)
    if parent in (*heirs, name):
        raise VoxcueError(f"{like}: that leads back to {name} itself")
    if parent not in tables:
        others = [other for other in tables if other != name]
        raise VoxcueError(f"{like}: there is no such {like.keys[0]}; {choices(parent, others)}")
    return merged(_inherited(tables, parent, (*heirs, name)), table)


def _with_banks(table: Tree) -> Tree:
    """Any other table that says what a bank must is a bank."""
    defaults = {key: table[key] for key in field_types(BankDefaults)}
    banks: Tree = {
        name: defaults | own
        for name, own in subtables(table).items()
        if name not in field_types(RecognizerSettings) and own.keys() & {"frames", "gaussians"}
    }
    return {key: item for key, item in table.items() if key not in banks} | {"bank": banks}
