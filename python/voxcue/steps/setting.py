"""Print settings for a shell script, one a line. A list is joined by spaces."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.errors import VoxcueError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="TABLE.KEY")


def run(args: Namespace) -> None:
    # Scripts call this often, so it reads the file without the weight of `voxcue.engine.settings`.
    settings = json.loads(Path("settings.json").read_text(encoding="utf-8"))
    for name in args.names:
        value = settings
        for key in name.split("."):
            if not isinstance(value, dict) or key not in value:
                raise VoxcueError(f"no setting is named {name}")
            value = value[key]
        items = value if isinstance(value, list) else [value]
        print(*(item if isinstance(item, str) else json.dumps(item) for item in items))
