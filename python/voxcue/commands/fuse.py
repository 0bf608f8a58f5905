"""Learn to combine score files on a key, and turn other files of the same systems into one."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from voxcue.combination.categories import Categories
from voxcue.combination.combiner import CombinerOptions, Regression, calibrate
from voxcue.combination.trials import ScoredTrials
from voxcue.corpus.scores import read_scored_trials, read_scores, write_scores
from voxcue.corpus.trials import read_key
from voxcue.errors import VoxcueError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--train-trials", type=Path, required=True, metavar="KEY")
    parser.add_argument("--train-scores", type=Path, required=True, nargs="+", metavar="FILE")
    parser.add_argument(
        "--scores", type=Path, required=True, nargs="+", metavar="FILE", help="in the same order"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument("--method", choices=("logistic", "perceptron"), default="logistic")


def run(args: Namespace) -> None:
    if len(args.train_scores) != len(args.scores):
        raise VoxcueError(
            f"{len(args.train_scores)} files in --train-scores but {len(args.scores)} in --scores: "
            "give one of each for every system, in the same order"
        )
    key, is_target = read_key(args.train_trials)
    trials, _ = read_scored_trials(args.scores[0])
    training, scores = {}, {}
    for system, paths in enumerate(zip(args.train_scores, args.scores, strict=True)):
        known, new = read_scores(paths[0], key), read_scores(paths[1], trials)
        # Some toolkits write distances, which fall as the match gets better.
        sign = 1 if known[is_target].mean() >= known[~is_target].mean() else -1
        scale, offset = calibrate(sign * known, is_target)
        training[str(system)], scores[str(system)] = (
            sign * scale * x + offset for x in (known, new)
        )

    dev = ScoredTrials(training, is_target, Categories.none(len(key)), np.zeros(len(key)))
    combiner = Regression.train(CombinerOptions(list(training), method=args.method), dev)
    write_scores(args.out, trials, combiner.apply(scores, Categories.none(len(trials))))
