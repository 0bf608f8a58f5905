"""Turn a corpus, as it is distributed, into data directories and trial lists."""

import argparse
from importlib import import_module
from inspect import signature
from pathlib import Path

from voxcue.engine.settings import Settings
from voxcue.errors import VoxcueError
from voxcue.prepare.layout import write_corpus

SETTINGS = Path("settings.json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("layout", metavar="LAYOUT", help="a module of voxcue.prepare")
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder to fill")


def run(args: argparse.Namespace) -> None:
    if not args.corpus.exists():
        raise VoxcueError(f"{args.corpus} does not exist: give the corpus with --corpus")
    prepare = import_module(f"voxcue.prepare.{args.layout}").prepare
    options = Settings.load(SETTINGS).get("corpus", {}) if SETTINGS.exists() else {}
    try:
        signature(prepare).bind(args.corpus, **options)
    except TypeError as error:
        raise VoxcueError(
            f"[corpus] in the settings does not suit {args.layout}: {error}"
        ) from None
    # Resolved, or another spelling of the same path would redo every stage.
    write_corpus(prepare(args.corpus.resolve(), **options), args.data)
