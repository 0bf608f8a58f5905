"""Resolve a conf file into the work folder's settings.json, and refuse a faulty one at once."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.arrays import DEVICES
from voxcue.engine.configuration import resolve
from voxcue.engine.settings import Settings, fields_of
from voxcue.errors import VoxcueError
from voxcue.extractor import External
from voxcue.files import write_text
from voxcue.root import recipe_root
from voxcue.verification.system import System

MADE_BY_THE_RECIPE = ("data/", "exp/")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--conf", type=Path, required=True)
    parser.add_argument("--systems", default="", help="systems or combinations, between spaces")


def run(args: Namespace) -> None:
    asked = args.systems.replace(",", " ").split()
    settings = Settings(resolve(args.conf, recipe_root() / "conf", asked))
    if settings["device"] not in DEVICES:
        raise VoxcueError(f"{args.conf}: device must be one of {', '.join(DEVICES)}")
    for name in settings.systems:
        if "verify" in settings.table("system", name):
            System.named(name, settings)
    for stream in settings.upstream(settings["stream"]):
        _locate_users_files(settings, stream, args.conf)
    write_text(Path("settings.json"), json.dumps(settings.raw, indent=1) + "\n")


def _locate_users_files(settings: Settings, stream: str, conf: Path) -> None:
    """A relative path starts at the conf file, unless it leads into the work folder."""
    for key, path in fields_of(settings.extractor(stream), External).items():
        if not path.startswith(MADE_BY_THE_RECIPE):
            located = (conf.parent / Path(path).expanduser()).resolve()
            if not located.exists():
                raise VoxcueError(f"{conf}: [stream.{stream}] {key}: there is no {located}")
            settings["stream"][stream][key] = str(located)
