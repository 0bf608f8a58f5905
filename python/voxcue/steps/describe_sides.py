"""Detect the gender, channel, nativeness and language of each recording in the trials."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.workspace import Workspace
from voxcue.verification.work import describe_sides


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help="sets in data/")
    parser.add_argument("into", type=Path, metavar="SIDES")


def run(args: Namespace) -> None:
    describe_sides(Workspace(), [folder.name for folder in args.data], args.into)
