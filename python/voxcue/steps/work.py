"""Run one job of an array that the recipe has prepared."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.arrays import DEVICES
from voxcue.engine.jobs import work_off


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="cpu")
    parser.add_argument("folder", type=Path)
    parser.add_argument("job", type=int)


def run(args: Namespace) -> None:
    os.environ["VOXCUE_JOB"] = str(args.job)
    work_off(args.folder, args.job, args.device)
