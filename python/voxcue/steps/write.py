"""Write standard input to a file, unless that would replace one that voxcue did not write."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.files import whole_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path)


def run(args: Namespace) -> None:
    with whole_file(args.out) as scratch:
        scratch.write_bytes(sys.stdin.buffer.read())
