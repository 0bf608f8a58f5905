"""Print settings for a shell script, one a line. A list is joined by spaces."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.errors import VoxcueError
from voxcue.root import recipe_root


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="TABLE.KEY")
    parser.add_argument("--conf", default="", help="default: the work folder's, or folder.conf")


def settings_table(conf: str) -> dict[str, object]:
    """Scripts call this often, so a work folder's file is read without importing more."""
    if not conf and Path(".voxcue").exists():
        return json.loads(Path("settings.json").read_text(encoding="utf-8"))
    from voxcue.engine.configuration import resolve

    places = [Path(conf), recipe_root() / conf] if conf else [recipe_root() / "conf/folder.conf"]
    if not (found := [path for path in places if path.is_file()]):
        raise VoxcueError(f"there is no conf file {conf}")
    return resolve(found[0].absolute(), recipe_root() / "conf")


def run(args: Namespace) -> None:
    settings = settings_table(args.conf)
    for name in args.names:
        value: object = settings
        for key in name.split("."):
            if not isinstance(value, dict) or key not in value:
                raise VoxcueError(f"no setting is named {name}")
            value = value[key]
        items = value if isinstance(value, list) else [value]
        print(*(item if isinstance(item, str) else json.dumps(item) for item in items))
