"""Run the recipe from anywhere. Every argument goes to run.sh."""

import argparse
import os
import sys

from voxcue.root import recipe_root


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # No word can start with NUL, so argparse sees no options here: not even --help.
    parser.prefix_chars = "\0"
    parser.add_argument("words", nargs=argparse.REMAINDER)


def run(args: argparse.Namespace) -> None:
    environment = os.environ | {"VOXCUE_PYTHON": sys.executable}
    os.execvpe("bash", ["bash", str(recipe_root() / "run.sh"), *args.words], environment)
