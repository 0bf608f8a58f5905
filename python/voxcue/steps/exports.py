"""Print the variables that grid jobs need, as lines of bash."""

from argparse import ArgumentParser, Namespace

from voxcue.engine.runners import exports


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    print(exports(), end="")
