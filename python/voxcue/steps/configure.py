"""Resolve a conf file into the work folder's settings.json."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.files import write_text
from voxcue.recipe.configuration import resolve
from voxcue.recipe.root import recipe_root


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--conf", type=Path, required=True)
    parser.add_argument("--systems", default="", help="systems or combinations, between spaces")


def run(args: Namespace) -> None:
    settings = resolve(args.conf, recipe_root() / "conf", args.systems.replace(",", " ").split())
    write_text(Path("settings.json"), json.dumps(settings, indent=1) + "\n")
