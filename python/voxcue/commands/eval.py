"""Measure score files against a key: EER in percent, detection costs, and Cllr in bits."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from voxcue.errors import VoxcueError
from voxcue.evaluation.costs import RULES, Rules
from voxcue.evaluation.results import Result
from voxcue.evaluation.scoring import Evaluation, evaluate

PICTURES = (".pdf", ".png", ".svg")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", type=Path, required=True, metavar="KEY", help="lines of `enrol test target`")
    add("scores", type=Path, nargs="+", metavar="SCORES", help="lines of `enrol test score`")
    add("--costs", type=str.lower, choices=RULES, metavar="NAME", help=", ".join(RULES))
    add("--p-target", type=float, metavar="X", help="a prior of your own, with costs of 1")
    add("--c-miss", type=float, metavar="X", help="the cost of a miss")
    add("--c-fa", type=float, metavar="X", help="the cost of a false alarm")
    add("--by", action="append", default=[], metavar="COLUMN", help="a condition in the key")
    add("--intervals", action="store_true", help="for one file too: several always get them")
    add("--plots", dest="out", type=Path, metavar="FILE", help=f"in {', '.join(PICTURES)}")
    add("--json", action="store_true", help="print the figures as one JSON object")


def run(args: Namespace) -> None:
    if args.out and args.out.suffix.lower() not in PICTURES:
        raise VoxcueError(f"{args.out} is no picture: end its name with {', '.join(PICTURES)}")
    evaluation = evaluate(
        args.trials, *args.scores, costs=_rules(args), by=args.by, intervals=args.intervals
    )
    print(json.dumps(_plain(evaluation)) if args.json else "\n".join(_lines(evaluation)))
    if args.out:
        from voxcue.report.plots import save_curves

        save_curves(args.out, evaluation.scores, evaluation.is_target, evaluation.rules.costs)


def _rules(args: Namespace) -> Rules:
    """A prior alone means equal costs, as papers on VoxCeleb give it."""
    rules = RULES[args.costs or ("sre08" if args.p_target is None else "voxceleb")]
    given = {"p_target": args.p_target, "miss": args.c_miss, "false_alarm": args.c_fa}
    costs = rules.costs if args.p_target is None else rules.costs.points[0]
    return replace(rules, costs=replace(costs, **{k: x for k, x in given.items() if x is not None}))


def _plain(evaluation: Evaluation) -> dict[str, object]:
    costs = evaluation.rules.costs
    figures = evaluation.figures() if len(evaluation.scores) == 1 else {}
    plain: dict[str, object] = {**figures}
    plain |= {"p_target": costs.p_target, "c_miss": costs.miss, "c_fa": costs.false_alarm}
    if costs.second_p_target:
        plain["second_p_target"] = costs.second_p_target
    if evaluation.speakers or len(evaluation.results) > len(figures):
        plain["results"] = [row._asdict() for row in evaluation.results]
    return plain


def _lines(evaluation: Evaluation) -> Iterator[str]:
    rules, is_target = evaluation.rules, evaluation.is_target
    only = "".join(f", all with {name} {value}" for name, value in rules.only.items())
    primary = ": each DCF is the mean at both, Cprimary" if rules.costs.second_p_target else ""
    yield f"{'trials':10}{len(is_target)}, of which {is_target.sum()} are targets{only}"
    yield f"{'costs':10}{rules.costs}{primary}"
    if rules.partitions:
        yield f"{'weights':10}equal over {', '.join(rules.partitions)}"
    if evaluation.speakers:
        yield f"{'speakers':10}{evaluation.speakers} with targets; brackets are 95% intervals"
    if len(evaluation.results) == len(evaluation.figures()):
        yield from (f"{row.metric:10}{_figure(row)}" for row in evaluation.results)
    else:
        yield from ("", *_table(evaluation.results))


def _table(results: Sequence[Result]) -> Iterator[str]:
    rows = [["trials", "system", *dict.fromkeys(row.metric for row in results)]]
    for place, own in groupby(results, lambda row: (row.set, row.system)):
        rows.append([*place, *map(_figure, own)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def _figure(row: Result) -> str:
    if row.low is None:
        return f"{row.value:.2f}%" if row.metric == "eer" else f"{row.value:.4f}"
    digits, unit = (2, "%") if row.metric == "eer" else (3, "")
    return f"{row.value:.{digits}f}{unit} [{row.low:.{digits}f}, {row.high:.{digits}f}]"
