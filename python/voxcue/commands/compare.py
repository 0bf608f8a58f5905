"""Give the likelihood ratio that two recordings share a speaker, and each system's share in it."""

import json
import math
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from voxcue.combination.fusion import DEFAULT
from voxcue.commands.options import add_pack_arguments, add_talker_option, job_count, open_pack
from voxcue.errors import examples
from voxcue.pack.inputs import as_recording
from voxcue.pack.skipped import mention
from voxcue.verification.sides import Side

MOST_TURNS = 8
UNFAMILIAR = """\
Both recordings are unfamiliar: they are unlike the speech that this pack was trained on. Strangers
who share a line, an accent or a text sound alike, so their likeness has counted for less."""


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser, with_data=False)
    add_talker_option(parser)
    parser.add_argument("files", nargs=2, type=Path, metavar="AUDIO")
    parser.add_argument("--system", "--systems", default=DEFAULT, help="one system, or a named set")
    parser.add_argument(
        "--tracks", nargs=2, metavar="TRACK", default=["", ""], help="A, B or numbers from 1"
    )
    parser.add_argument("--json", action="store_true")
    parser.set_defaults(nj=None)


def run(args: Namespace) -> None:
    first, second = map(as_recording, args.files, args.tracks, strict=True)
    pack = open_pack(args)
    result = pack.compare(first, second, args.system, job_count(args))
    mention(result.skipped)
    if args.json:
        print(json.dumps(asdict(result), indent=2))
        return
    ratio = result.log_likelihood_ratio
    odds = math.exp(min(abs(ratio), 700))
    verdict = f"{odds:.3g} times likelier from {'one speaker' if ratio > 0 else 'two speakers'}"
    print(f"log-likelihood ratio {ratio:+.3f}: {verdict if ratio else 'no evidence'}\n")
    for system, share in sorted(result.shares.items(), key=lambda item: -abs(item[1])):
        print(f"  {system:18}{share:+8.3f}")
    print()
    if result.unfamiliar:
        print(f"{UNFAMILIAR}\n")
    if not pack.settings.needs_audio:  # it has heard nothing to describe
        return
    sides = (result.enrolment, result.enrolment_talkers), (result.test, result.test_talkers)
    for path, (side, talkers) in zip(args.files, sides, strict=True):
        if len(talkers) < 2:
            print(f"{path}: {_described(side)}")
            continue
        print(f"{path}: {len(talkers)} talkers")
        for number, talker in enumerate(talkers, 1):
            turns = examples([f"{start:.1f}-{end:.1f}" for start, end in talker.turns], MOST_TURNS)
            own = talker.log_likelihood_ratio
            print(f"  talker {number}: ratio {own:+.3f}, {_described(talker.side)}; at {turns} s")


def _described(side: Side) -> str:
    traits = "".join(f", {trait}: {value}" for trait, value in side.traits.items())
    return f"{side.seconds:.1f} s of speech{traits}"
