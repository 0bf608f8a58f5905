"""Remove what the recipe wrote in a folder, and leave the rest."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.stamps import discard


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)


def run(args: Namespace) -> None:
    discard(args.folder)
