"""Add speakers to a store, by DATA's speaker column or folders; or list or remove them."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.commands.data import DATA_HELP
from voxcue.commands.options import (
    add_batch_options,
    add_pack_arguments,
    add_talker_option,
    job_count,
    open_with_data,
)
from voxcue.errors import examples
from voxcue.speakers.database import Enrolled
from voxcue.speakers.store import SpeakerStore
from voxcue.spreadsheets import tsv_lines

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--speakers", type=Path, required=True, metavar="STORE", help="one file")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--data", type=Path, help=DATA_HELP)
    action.add_argument("--list", action="store_true", help="print who is enrolled")
    action.add_argument("--remove", nargs="+", action="extend", metavar="SPEAKER")
    parser.add_argument("--name", help="the speaker of all of DATA")
    parser.add_argument("--system", help="of a new store (default: fused)")
    add_pack_arguments(parser, with_data=False)
    add_batch_options(parser)
    add_talker_option(parser)


def run(args: Namespace) -> None:
    if args.list:
        rows = ((*e[:2], f"{e.seconds:.1f}") for e in SpeakerStore(args.speakers).speakers())
        print(tsv_lines(Enrolled._fields, rows), end="")
    elif args.remove:
        SpeakerStore(args.speakers).remove(*args.remove)
    else:
        pack, recordings = open_with_data(args)
        store, jobs = SpeakerStore(args.speakers, pack), job_count(args)
        names = store.enrol(recordings, name=args.name, system=args.system, jobs=jobs)
        total = len(store.speakers())
        log.info("enrolled %s: %d of the store's %d speakers", examples(names), len(names), total)
