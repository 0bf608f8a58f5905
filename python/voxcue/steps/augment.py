"""Make data/train_augmented: clean training sides through simulated channels.

It has only the copies that a system's background can hold.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.corpus.augment import augmented
from voxcue.corpus.intake import write_data
from voxcue.corpus.sampling import sample
from voxcue.engine.workspace import Workspace
from voxcue.files import remove


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)


def run(args: Namespace) -> None:
    workspace, folder = Workspace(), Path("data/train_augmented")
    sides = workspace.recordings("train") if workspace.has("train") else []
    settings = workspace.settings
    most = max(each.background for each in (settings.verification, *settings.system.values()))
    sides = sample(sides, most)
    copies = augmented(sides, seed=args.seed, **vars(settings.augment))
    used = {recording.id for recording in sample([*sides, *copies], most)}
    if copies := [copy for copy in copies if copy.id in used]:
        write_data(folder, copies)
    else:
        remove(folder)
