"""Train and extract streams, with all that they are made from."""

from argparse import ArgumentParser, Namespace

from voxcue.recipe.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("streams", nargs="+", metavar="STREAM")
    parser.add_argument("--data", nargs="+", required=True, metavar="SET")


def run(args: Namespace) -> None:
    Workspace().extract(args.streams, args.data)
