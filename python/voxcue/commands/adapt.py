"""Make a new pack for your own kind of recordings, with or without speaker labels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.commands.options import add_pack_arguments, add_talker_option, job_count, open_with_data
from voxcue.pack.adaptation import FOLDS, Changes
from voxcue.pack.sample import MOST_RECORDINGS


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser)
    add_talker_option(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="NEW_PACK")
    parser.add_argument("--unlabelled", action="store_true", help="ignore DATA's speakers")
    parser.add_argument(
        "--most",
        type=int,
        default=MOST_RECORDINGS,
        metavar="N",
        help="recordings to sample (default: %(default)s)",
    )


def run(args: Namespace) -> None:
    pack, recordings = open_with_data(args)
    changes = pack.adapt(recordings, args.out, not args.unlabelled, args.most, job_count(args))
    print(f"Adapted on {changes.recordings} of {len(recordings)} recordings, {_whose(changes)}.")
    if changes.centred:
        print(f"Centred: {', '.join(changes.centred)}")
    print(f"Recalibrated: {', '.join(changes.recalibrated)}\n")
    print(f"{'fused':34}{'before':24}after")
    _row("strangers above 0, in the sample", [f"{share:.1%}" for share in changes.accepted])
    if changes.held_out:
        for title, metric, digits in (("EER %", "eer", 2), ("Cllr", "cllr", 3)):
            cells = [
                "{1:.{0}f} [{2:.{0}f}, {3:.{0}f}]".format(digits, *own[metric])
                for own in changes.held_out
            ]
            _row(f"{title}, on held-out speakers", cells)
        print(f"\nSpeakers were held out in {FOLDS} folds. Brackets are 95% intervals.")
    else:
        print("\nSpeaker labels, with several recordings each, would let it measure the error.")
    print(f"Use it on speech of this kind with --model {args.out}")


def _whose(changes: Changes) -> str:
    if changes.is_labelled:
        return f"of {changes.speakers} labelled speakers"
    found = f", which cluster into {changes.speakers} speakers" if changes.speakers else ""
    return f"without speaker labels{found}"


def _row(title: str, cells: list[str]) -> None:
    print(f"{title:34}{cells[0]:24}{cells[1]}")
