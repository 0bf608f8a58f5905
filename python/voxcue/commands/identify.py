"""Tell which enrolled speaker is talking in each recording, or that it is none of them."""

from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

from voxcue.commands.options import (
    add_optional_data,
    add_pack_arguments,
    add_talker_option,
    job_count,
    open_with_data,
)
from voxcue.files import write_tsv
from voxcue.speakers.store import SpeakerStore


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser, with_data=False)
    add_optional_data(parser)
    add_talker_option(parser)
    parser.add_argument("--speakers", type=Path, required=True, metavar="STORE")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--stranger-prior",
        type=float,
        default=0.5,
        metavar="P",
        help="the share of recordings that you expect from strangers (default: 0.5)",
    )
    parser.add_argument("--top", type=int, default=3, metavar="N", help="candidates (default: 3)")


def run(args: Namespace) -> None:
    pack, recordings = open_with_data(args)
    found = SpeakerStore(args.speakers, pack).identify(
        recordings, stranger_prior=args.stranger_prior, top=args.top, jobs=job_count(args)
    )
    ranks = range(1, max(len(each.candidates) for each in found) + 1)
    header = ["id", "speaker", "log_likelihood_ratio", "probability"]
    header += [f"{column}_{rank}" for rank in ranks for column in ("candidate", "ratio")]
    rows = (
        [e.id, e.speaker, e.log_likelihood_ratio, e.probability, *chain(*e.candidates.items())]
        for e in found
    )
    write_tsv(args.out, header, (row + [None] * (len(header) - len(row)) for row in rows))
