"""Gather this run's figures into results.tsv, and its failed recordings into skipped.tsv."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.workspace import Workspace
from voxcue.evaluation.results import read_results, write_results
from voxcue.files import write_tsv
from voxcue.kaldi.archives import read_lines
from voxcue.steps.needs import is_needed, needed_streams
from voxcue.verification.work import ANALYSIS

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", type=Path, help="folders of trained recognisers, with their figures"
    )


def run(args: Namespace) -> None:
    workspace = Workspace()
    folders = [
        ANALYSIS,
        *(Path("exp/tasks", task) for task in workspace.settings.task),
        *(folder for folder in args.models if is_needed(workspace, folder)),
    ]
    tables = [path for folder in folders for path in sorted(folder.rglob("results.tsv"))]
    write_results(Path("results.tsv"), [row for path in tables for row in read_results(path)])

    skipped = [
        (path.parent.name, key, stream, reason)
        for stream in needed_streams(workspace)
        for path in sorted((workspace.pipeline.folder / stream).glob("*/skipped"))
        if workspace.has(path.parent.name)
        for key, reason in read_lines(path).items()
    ]
    write_tsv(Path("skipped.tsv"), ("set", "id", "stream", "reason"), skipped)
    if skipped:
        count = len({row[:2] for row in skipped})
        log.info("%d recordings gave some system nothing to go on: see skipped.tsv", count)
