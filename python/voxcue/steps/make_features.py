"""Give data directories their feats.scp, vad.scp and utt2dur."""

import logging
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from voxcue.audio.loading import duration
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data, set_name, update_file
from voxcue.engine.pieces import USED_WHOLE
from voxcue.engine.workspace import Workspace
from voxcue.ownership import Ledger
from voxcue.steps.experiment import add_options, add_paths, open_workspace
from voxcue.verification.work import rows_used

log = logging.getLogger(__name__)

STREAM = "source_frames"
PARTS = 256
"""Into which the measuring of lengths is cut."""


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    parser.add_argument("--used-only", choices=("true", "false"), default="false")
    add_paths(parser, "streams")


def run(args: Namespace) -> None:
    workspace = open_workspace(args, args.data, args.streams)
    # Lengths come first, since they decide how a set is split into jobs.
    for folder in args.data:
        if _may_write(folder / "utt2dur") and not (folder / "utt2dur").exists():
            update_file(folder / "utt2dur", _durations(workspace, read_data(folder)).encode())
    sets = [set_name(folder) for folder in args.data]
    rows = _used(workspace, sets) if args.used_only == "true" else None
    workspace.extract([STREAM], sets, rows)
    for folder in args.data:
        count = len(workspace.recordings(set_name(folder)))
        if len(workspace.extracted_rows(STREAM, set_name(folder))) < count:
            log.info("%s gets no feats.scp: only a sample of its %d rows is used", folder, count)
            continue
        for name in ("feats.scp", "vad.scp"):
            index = args.streams / STREAM / set_name(folder) / name
            if index.exists() and _may_write(folder / name):
                update_file(folder / name, index.read_bytes())
            elif index.exists():
                log.info("%s is left as it is: voxcue's is %s", folder / name, index)


def _used(workspace: Workspace, sets: Sequence[str]) -> set[str]:
    """A small set is taken whole, so that it gets its feats.scp."""
    settings = workspace.settings
    systems = [name for name in settings.systems if settings.system[name].verify]
    small = [own for own in map(workspace.recordings, sets) if len(own) <= USED_WHOLE]
    return {r.id for own in small for r in own}.union(*rows_used(workspace, systems, sets).values())


def _may_write(path: Path) -> bool:
    is_free = not path.exists() or Ledger(path.parent).owns(path)
    return is_free and path.with_name("wav.scp").exists() and os.access(path.parent, os.W_OK)


def _durations(workspace: Workspace, recordings: Sequence[Recording]) -> str:
    unknown = [r for r in recordings if r.seconds is None and r.end is None]
    count = min(len(unknown), PARTS)
    calls = [(unknown[first::count],) for first in range(count)]
    measured = {k: v for own in workspace.jobs.map("utt2dur", _measured, calls) for k, v in own}
    lengths = {r.id: measured[r.id] if r.id in measured else duration(r) for r in recordings}
    return "".join(f"{key} {seconds:.3f}\n" for key, seconds in lengths.items())


def _measured(recordings: Sequence[Recording]) -> list[tuple[str, float]]:
    return [(recording.id, duration(recording)) for recording in recordings]
