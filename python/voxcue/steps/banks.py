"""Print the banks of recognisers to train: those of `recognizers.banks`, and those in use."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.workspace import Workspace
from voxcue.steps.needs import is_needed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dir", type=Path, metavar="DIR", help="it gets a folder for each bank")


def run(args: Namespace) -> None:
    workspace = Workspace()
    settings = workspace.settings.recognizers
    used = [bank for bank in settings.bank if is_needed(workspace, args.dir / bank)]
    print(*dict.fromkeys([*settings.banks, *used]))
