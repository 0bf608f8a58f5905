"""Switch on, beside those of --systems, the systems that are finished and still up to date."""

import json
import logging
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.settings import stream_of
from voxcue.engine.stamps import SKIPPED_STAGE, OutOfDate
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.results import read_results
from voxcue.files import write_text
from voxcue.verification.work import NORMALISED, tested_sets, verify

log = logging.getLogger(__name__)

SETTINGS = Path("settings.json")


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    os.environ[SKIPPED_STAGE] = "0"  # so that asking for an output does no work
    workspace = Workspace()
    settings = workspace.settings
    lists = tested_sets()
    classified = _classified(workspace)
    kept, stale = [], []
    for name, system in settings.system.items():
        is_verifier = bool(lists and system.verify)
        is_finished = (NORMALISED / name).exists() if is_verifier else name in classified
        if name in settings.systems or not is_finished:
            continue
        if system.extra and system.extra not in settings.extras:
            continue
        try:
            for stream in classified.get(name, ()):
                _check_stream(workspace, stream)
            if is_verifier:
                verify(workspace, [name], lists)
            kept.append(name)
        except OutOfDate, FileNotFoundError:
            stale.append(name)
    if stale:
        log.info("out of date, and left out unless --systems names them: %s", " ".join(stale))
    if kept:
        log.info("finished earlier, and kept: %s", " ".join(kept))
        systems = [name for name in settings.system if name in (*settings.systems, *kept)]
        table = json.loads(SETTINGS.read_bytes()) | {"systems": systems}
        write_text(SETTINGS, json.dumps(table, indent=1) + "\n")


def _classified(workspace: Workspace) -> dict[str, list[str]]:
    """The streams of the systems that a finished task had because they were switched on."""
    streams: dict[str, list[str]] = {}
    for name, task in workspace.settings.task.items():
        path = Path("exp/tasks", name, "results.tsv")
        measured = {row.system for row in read_results(path)} if path.exists() else set()
        for system in measured.intersection([*task.systems, *task.contrastive]) - {*task.always}:
            own = task.representations.get(system) or workspace.settings.representations(system)[0]
            streams.setdefault(system, []).append(own)
    return streams


def _check_stream(workspace: Workspace, stream: str) -> None:
    """For the rows that it has been extracted for."""
    folders = (workspace.pipeline.folder / stream_of(stream)).glob("*")
    for name in filter(workspace.has, (folder.name for folder in folders)):
        workspace.extract([stream], [name], workspace.extracted_rows(stream, name) or None)
