"""Print a job runner's command, with its files' whole paths and the conf's job_memory."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.runners import runner_words
from voxcue.steps.setting import settings_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("command", help="such as $train_cmd")
    parser.add_argument("folders", nargs="*", type=Path, help="more places for its files")
    parser.add_argument("--conf", default="", help="default: the work folder's, or folder.conf")


def run(args: Namespace) -> None:
    memory = str(settings_table(args.conf)["job_memory"])
    print(shlex.join(runner_words(args.command, memory, folders=[Path(), *args.folders])))
