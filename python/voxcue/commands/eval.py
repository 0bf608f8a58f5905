"""Measure a score file against a key: EER in percent, detection costs, and Cllr in bits."""

import argparse
import json
from pathlib import Path

from voxcue.corpus.scores import read_scores
from voxcue.corpus.trials import read_key
from voxcue.evaluation.costs import SRE08, Costs
from voxcue.evaluation.metrics import measure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trials", type=Path, required=True, metavar="KEY", help="lines of `enrol test target`"
    )
    parser.add_argument("scores", type=Path, metavar="SCORES", help="lines of `enrol test score`")
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    for option, default, meaning in (
        ("--p-target", SRE08.p_target, "the prior of a target"),
        ("--c-miss", SRE08.miss, "the cost of a miss"),
        ("--c-fa", SRE08.false_alarm, "the cost of a false alarm"),
    ):
        parser.add_argument(
            option, type=float, default=default, metavar="X", help=f"{meaning} ({default:g})"
        )


def run(args: argparse.Namespace) -> None:
    costs = Costs(args.p_target, args.c_miss, args.c_fa)
    trials, is_target = read_key(args.trials)
    figures = measure(read_scores(args.scores, trials), is_target, costs)
    if args.json:
        print(json.dumps(figures))
        return
    print(f"{'trials':10}{len(trials)}, of which {is_target.sum()} are targets")
    for name, value in figures.items():
        print(f"{name:10}{value:.2f}%" if name == "eer" else f"{name:10}{value:.4f}")
