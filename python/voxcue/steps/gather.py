"""Gather this run's figures into results.tsv, and list what it had to go without."""

import logging
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path

from voxcue.classification.training import AT_CHANCE
from voxcue.engine.configuration import LABELS
from voxcue.engine.workspace import ASR, Workspace
from voxcue.evaluation.results import read_results, write_results
from voxcue.files import write_tsv
from voxcue.kaldi.archives import read_lines
from voxcue.report.run import LEFT_OUT
from voxcue.steps.needs import is_needed, needed_streams
from voxcue.verification.work import ANALYSIS, SIDES, detector_folder, tested_sets

log = logging.getLogger(__name__)

UNTRAINED = "none of its systems could run, or too few speakers had two of its classes"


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

    write_tsv(Path(LEFT_OUT), ("systems", "reason"), _left_out(workspace))

    skipped = [
        (path.parent.name, key, stream, reason)
        for stream in needed_streams(workspace)
        for path in sorted((workspace.pipeline.folder / stream).glob("*/skipped"))
        if workspace.has(path.parent.name)
        for key, reason in read_lines(path).items()
    ]
    skipped += [
        (path.parent.name, key, "embedding", reason)
        for path in sorted(SIDES.glob("*/skipped"))
        for key, reason in read_lines(path).items()
    ]
    write_tsv(Path("skipped.tsv"), ("set", "id", "stream", "reason"), skipped)
    if skipped:
        count = len({row[:2] for row in skipped})
        log.info("recordings that gave some system nothing to go on: %d, in skipped.tsv", count)


def _left_out(workspace: Workspace) -> list[tuple[str, str]]:
    """Systems that are switched on but could not be made, and detectors that were dropped."""
    settings, lacking = workspace.settings, defaultdict(list)
    asked = workspace.settings.corpus.get(LABELS)
    for system in settings.systems if tested_sets() else ():
        if settings.system[system].verify and not settings.system[system].part:
            needed = settings.externals(settings.representations(system))
            if absent := [path for path in needed if not Path(path).exists()]:
                lacking[_why(absent[0])].append(system)
    for task in settings.task:
        if detector_folder(task).parent.exists() and not detector_folder(task).exists():
            lacking[AT_CHANCE].append(f"the {task} detector")
        elif asked and not detector_folder(task).exists():
            lacking[UNTRAINED].append(f"the {task} detector")
    return [(", ".join(names), reason) for reason, names in lacking.items()]


def _why(absent: str) -> str:
    if Path(absent).is_relative_to(ASR):
        return "no transcripts to train the recogniser on"
    return "no speaker model" if absent.endswith(".onnx") else f"there is no {absent}"
