"""Run a command that fills a folder, unless it has done so from the same inputs and scripts.

Usage: voxcue step once OUT [--inputs PATH...] -- COMMAND...
"""

import os
import subprocess
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine import stamps
from voxcue.engine.behind import archives_behind
from voxcue.engine.code import code_of_command
from voxcue.errors import VoxcueError
from voxcue.files import filled_in_place


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path)
    parser.add_argument("--inputs", nargs="*", type=Path, default=[])
    parser.add_argument("command", nargs="+")


def run(args: Namespace) -> int:
    for path in args.inputs:
        if path.resolve() == args.out.resolve():
            raise VoxcueError(f"{path} is an input too: choose another output")
    archives = [archives_behind(path) for path in args.inputs]
    code = code_of_command(args.command)
    fingerprint = stamps.fingerprint([args.command, code, args.inputs, archives])
    with stamps.locked(args.out):
        if stamps.is_done(args.out, fingerprint):
            return 0
        stamps.refuse_if_skipped(args.out)
        stamps.mend(args.out)
        try:
            with filled_in_place(args.out):
                environment = os.environ | {"VOXCUE_FILLING": str(args.out.resolve())}
                subprocess.run(args.command, check=True, env=environment)
                stamps.mark_done(args.out, fingerprint)
        except subprocess.CalledProcessError as failure:
            return failure.returncode
    return 0
