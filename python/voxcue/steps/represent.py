"""Extract what the verification systems need: by default, for the work folder's sets."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.corpus.intake import set_name
from voxcue.engine.workspace import ASR
from voxcue.errors import VoxcueError
from voxcue.steps.experiment import add_options, asked_systems, open_workspace
from voxcue.verification.work import represent, tested_sets, verification_systems


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    parser.add_argument("streams", nargs="*", help="go only as far as these (default: all the way)")
    parser.add_argument("--data", nargs="+", type=Path, metavar="DATA")
    parser.add_argument("--into", type=Path, default=Path("exp/streams"), metavar="STREAMS")
    parser.add_argument("--asr", type=Path, default=ASR, help="the output of train_asr.sh")
    parser.add_argument("--train", default="", help="default: `train` beside the first DATA")


def run(args: Namespace) -> None:
    background = [
        path for path in map(Path, ("data/train", "data/train_augmented")) if path.exists()
    ]
    data = args.data or [*background, *(each.data for each in tested_sets())]
    beside = [path for folder in data[:1] if (path := folder.parent / "train").exists()]
    train = Path(args.train) if args.train else next(iter(beside), None)
    workspace = open_workspace(args, data, args.into, train, args.asr)
    if args.asr != ASR and not args.asr.exists():
        raise VoxcueError(f"there is no recogniser at {args.asr}: see steps/train_asr.sh")
    systems = asked_systems(args, workspace.settings, verification_systems(workspace))
    represent(workspace, systems, [set_name(folder) for folder in data], args.streams)
