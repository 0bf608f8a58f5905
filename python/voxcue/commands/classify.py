"""Tell a label with a model pack: a table of id, label, and each class's log-odds.

A recording without speech gets no label. The reasons go to NAME.skipped.tsv, beside --out.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.commands.data import given_data
from voxcue.commands.options import add_pack_arguments, job_count, open_pack
from voxcue.files import write_tsv
from voxcue.ownership import claimed, is_stream
from voxcue.pack.skipped import COLUMNS, mention


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser)
    parser.add_argument("--label", required=True, help="such as nativeness, language or channel")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")


def run(args: Namespace) -> None:
    pack, recordings = open_pack(args), given_data(args)
    classes, log_odds, skipped = pack.classify_all(args.label, recordings, job_count(args))
    rows = (
        (recording.id, classes[row.argmax()] if row.any() else "", *row.tolist())
        for recording, row in zip(recordings, log_odds, strict=True)
    )
    write_tsv(args.out, ("id", "label", *classes), rows)
    mention(skipped)
    reasons = args.out.with_suffix(".skipped.tsv")
    if (skipped or reasons.exists()) and not is_stream(args.out):
        with claimed(reasons, "voxcue classify", [args.data]):
            write_tsv(reasons, COLUMNS, sorted(skipped))
