"""Make data/train_augmented: the clean training sides through simulated channels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.corpus.augment import augmented
from voxcue.corpus.intake import write_data
from voxcue.engine.workspace import Workspace
from voxcue.files import remove


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)


def run(args: Namespace) -> None:
    workspace, folder = Workspace(), Path("data/train_augmented")
    sides = workspace.recordings("train") if workspace.has("train") else []
    if copies := augmented(sides, seed=args.seed, **vars(workspace.settings.augment)):
        write_data(folder, copies)
    else:
        remove(folder)
