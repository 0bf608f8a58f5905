"""Learn to combine score files on a key, and turn other files of the same systems into one."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voxcue.combination.fusion import DEFAULT, Fusion
from voxcue.combination.score_files import apply_fusion, train_fusion
from voxcue.corpus.scores import write_scores
from voxcue.errors import VoxcueError
from voxcue.ownership import is_stream


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--train-trials", type=Path, metavar="KEY")
    source.add_argument("--combiner", type=Path, metavar="FILE", help="one that --save wrote")
    train = parser.add_argument_group("training")
    train.add_argument("--train-scores", type=Path, nargs="+", default=[], metavar="FILE")
    train.add_argument("--method", choices=("logistic", "perceptron"))
    train.add_argument("--prior", type=float, help="the targets' weight (default: 0.5)")
    train.add_argument(
        "--side-information", nargs="+", metavar="COLUMN", help="the key's, by name or number"
    )
    train.add_argument("--save", type=Path, metavar="FILE", help="keep the combiner")
    apply = parser.add_argument_group("applying")
    apply.add_argument(
        "--scores", type=Path, nargs="+", default=[], metavar="FILE", help="in the same order"
    )
    apply.add_argument("--trials", type=Path, metavar="FILE", help="with their side information")
    apply.add_argument("--out", type=Path, metavar="FILE")


def run(args: Namespace) -> None:
    given = {name: vars(args)[name] for name in ("method", "prior", "side_information")}
    options = {name: value for name, value in given.items() if value is not None}
    if bool(args.scores) != bool(args.out):
        raise VoxcueError("give --scores and --out together")
    if bool(args.train_trials) != bool(args.train_scores) or (args.combiner and options):
        raise VoxcueError(
            "give --train-trials with --train-scores, or --combiner with no training option"
        )
    if args.train_scores and args.scores and len(args.train_scores) != len(args.scores):
        raise VoxcueError(
            f"{len(args.train_scores)} files in --train-scores but {len(args.scores)} in --scores: "
            "give one of each for every system, in the same order"
        )
    if args.combiner:
        fusion = Fusion.load(args.combiner)
    else:
        fusion = train_fusion(args.train_trials, args.train_scores, **options)
    if args.out:
        write_scores(args.out, *apply_fusion(fusion, args.scores, args.trials))
    if args.save:
        fusion.save(args.save)
    is_taken = args.out and is_stream(args.out)
    print(*_described(fusion), sep="\n", file=sys.stderr if is_taken else sys.stdout)


def _described(fusion: Fusion) -> Iterator[str]:
    """The weights of the files' own scores, then what each category adds to them."""
    regression = fusion.combinations[DEFAULT].regressions[0]
    scales, offsets = np.transpose([fusion.calibrations[name] for name in regression.systems])
    yield "\t".join(["trials", *regression.systems, "offset"])
    for name, (*weights, offset) in zip(
        ["all", *regression.categories], regression.weights, strict=True
    ):
        yield "\t".join(
            [name, *(f"{x:.6g}" for x in (*(weights * scales), weights @ offsets + offset))]
        )
    if bounds := fusion.bounds.get(DEFAULT):
        yield f"The key supports ratios from {bounds.lower:.1f} to {bounds.upper:.1f}."
