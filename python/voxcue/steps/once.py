"""Run a command that fills a folder, unless it has done so from the same inputs.

Usage: voxcue step once OUT [--inputs PATH...] -- COMMAND...
"""

import shutil
import subprocess
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine import stamps


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path)
    parser.add_argument("--inputs", nargs="*", type=Path, default=[])
    parser.add_argument("command", nargs="+")


def run(args: Namespace) -> int:
    fingerprint = stamps.fingerprint([args.command, args.inputs])
    with stamps.locked(args.out):
        if stamps.is_done(args.out, fingerprint):
            return 0
        stamps.refuse_if_skipped(args.out)
        _clear(args.out)
        status = subprocess.run(args.command, check=False).returncode
        if status == 0:
            stamps.mark_done(args.out, fingerprint)
        return status


def _clear(folder: Path) -> None:
    """Subfolders with a stamp of their own stay: they know whether they still hold."""
    folder.mkdir(exist_ok=True)
    (folder / stamps.STAMP).unlink(missing_ok=True)
    for path in folder.iterdir():
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif not (path / stamps.STAMP).exists():
            shutil.rmtree(path)
