"""Turn a corpus, as it is distributed, into data directories and trial lists."""

import argparse
from importlib import import_module
from pathlib import Path

from voxcue.errors import VoxcueError
from voxcue.prepare.layout import write_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("layout", metavar="LAYOUT", help="a module of voxcue.prepare")
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder to fill")


def run(args: argparse.Namespace) -> None:
    if not args.corpus.exists():
        raise VoxcueError(f"{args.corpus} does not exist: give the corpus with --corpus")
    corpus = import_module(f"voxcue.prepare.{args.layout}").prepare(args.corpus.absolute())
    write_corpus(corpus, args.data)
