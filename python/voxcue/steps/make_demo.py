"""Synthesise the demo's corpus at the sizes in the [demo] settings, unless it is there."""

import logging
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from voxcue.demo.corpus import make_corpus
from voxcue.demo.wording import GRAMMARS
from voxcue.engine.workspace import Workspace

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="the folder to make")


def run(args: Namespace) -> None:
    workspace = Workspace()
    sizes = workspace.settings.demo
    log.info("the demo's speech is synthetic: its results say nothing about real speech")
    make = partial(make_corpus, sizes=sizes, starmap=partial(workspace.jobs.map, "demo"))
    workspace.once(args.corpus, [vars(sizes), GRAMMARS], make)
