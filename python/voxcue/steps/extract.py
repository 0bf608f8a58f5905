"""Train and extract streams, with all that they are made from."""

from argparse import ArgumentParser, Namespace

from voxcue.engine.settings import stream_of
from voxcue.engine.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("streams", nargs="+", metavar="STREAM")
    parser.add_argument("--data", nargs="+", default=[], metavar="SET", help="none: only train")


def run(args: Namespace) -> None:
    workspace = Workspace()
    for stream in args.streams:
        workspace.model(stream_of(stream))
    workspace.extract(args.streams, args.data)
