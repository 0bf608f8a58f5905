"""Train and measure the classifiers of labels: nativeness, language, channel and so on."""

from argparse import ArgumentParser, Namespace

from voxcue.classification.outcomes import FUSED
from voxcue.classification.training import classify
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.results import read_results


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "tasks", nargs="*", metavar="TASK", help="print these tasks' figures (default: run all)"
    )


def run(args: Namespace) -> None:
    workspace = Workspace()
    for task in args.tasks or workspace.settings.task:
        folder = classify(workspace, task, is_asked=bool(args.tasks))
        for row in read_results(folder / "results.tsv") if folder and args.tasks else ():
            if row.system == FUSED and row.metric != "count":
                print(f"{task} {row.set}: {row.metric} {row.value:.4g}")
