"""Identify the speakers of data/distance with each recogniser, and with each number of them.

Writes exp/recognizers/subsets/: subsets.tsv in full, and in results.tsv the means over distances at
one test length. Does nothing unless the corpus has that set, and a task uses it.
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from voxcue.classification.recognizer_subsets import ALL, Accuracy, compare
from voxcue.engine.settings import stream_of
from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.results import Result, write_results
from voxcue.files import write_tsv
from voxcue.streams.multilingual import PhoneStrings

SET, OUT = "distance", Path("exp/recognizers/subsets")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--length", default="10", help="of the tests in results.tsv, in seconds")


def run(args: Namespace) -> None:
    workspace = Workspace()
    settings = workspace.settings
    if not (workspace.has(SET) and any(SET in task.sets for task in settings.task.values())):
        discard(OUT)
        return
    streams = {
        system: stream
        for system in settings.systems
        for stream in settings.representations(system)
        if isinstance(settings.extractor(stream_of(stream)), PhoneStrings)
        and workspace.can_make([stream])
    }
    shards = {system: workspace.shard_folders(stream, SET) for system, stream in streams.items()}
    inputs = [workspace.recordings(SET), shards, args.length]
    write = partial(_write, workspace, streams, args.length)
    workspace.once(OUT, inputs, write)


def _write(workspace: Workspace, streams: dict[str, str], length: str, folder: Path) -> None:
    calls = [
        (
            workspace.recordings(SET),
            workspace.values(s, SET),
            [*workspace.pipeline.model_of(s).loops],
        )
        for s in streams.values()
    ]
    tables = zip(streams, workspace.jobs.map("compare_recognizers", compare, calls), strict=True)
    rows = [(system, row) for system, table in tables for row in table]
    write_tsv(folder / "subsets.tsv", ["system", *Accuracy._fields], [(s, *row) for s, row in rows])
    results = [
        Result(
            "recognizer_subsets", row.protocol, f"{system}:{row.recognizers}", "accuracy", row.mean
        )
        for system, row in rows
        if (row.length, row.distance) == (length, ALL)
    ]
    write_results(folder / "results.tsv", results)
