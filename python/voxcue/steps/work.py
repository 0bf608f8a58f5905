"""Run one job of an array that the recipe has prepared."""

import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.arrays import DEVICES
from voxcue.engine.jobs import work_off
from voxcue.engine.parts import allow_parts_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="cpu")
    parser.add_argument("folder", type=Path)
    parser.add_argument("job", type=int)


def run(args: Namespace) -> None:
    os.environ["VOXCUE_JOB"] = str(args.job)
    if (settings := Path("settings.json")).exists():  # the calls may name a user's classes
        allow_parts_in(json.loads(settings.read_bytes())["part_folders"])
    work_off(args.folder, args.job, args.device)
