"""Score a trial list with a model pack: a file of log-likelihood ratios for each system."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voxcue.commands.options import (
    add_optional_data,
    add_pack_arguments,
    add_talker_option,
    job_count,
    open_with_data,
)
from voxcue.corpus.scores import write_scores
from voxcue.corpus.trials import read_enrolments, read_trials, resolve_enrolments
from voxcue.errors import examples
from voxcue.files import whole_folder, write_text, write_tsv
from voxcue.ownership import adopt
from voxcue.pack.skipped import COLUMNS, mention
from voxcue.verification.plan import Plan
from voxcue.verification.talkers import Talker, Talkers

SKIPPED, UNSCORED, TURNS = "skipped.tsv", "unscored.tsv", "talkers.rttm"

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser, with_data=False)
    add_optional_data(parser)
    add_talker_option(parser)
    parser.add_argument("--trials", type=Path, required=True, help="lines of `enrol test`")
    parser.add_argument("--enroll", type=Path, help="lines of a model and its recordings")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--systems", default="", help="such as cepstral (default: all)")
    parser.add_argument(
        "--use-labels",
        action="store_true",
        help="trust the data's gender, channel, nativeness and language over the detectors",
    )


def run(args: Namespace) -> None:
    (pack, recordings), trials = open_with_data(args), read_trials(args.trials)
    enrolments = args.enroll and read_enrolments(args.enroll)
    plan = Plan.of(trials, resolve_enrolments(trials, recordings, enrolments, args.trials))
    names = [SKIPPED, UNSCORED, *(f"{system}.scores" for system in pack.systems)]
    if _is_from_first_release(args.out):
        adopt(args.out, (args.out / name for name in names))
    talkers: dict[str, list[Talker]] = {}
    with whole_folder(args.out, [*names, TURNS]) as folder:
        ratios, skipped = pack.score_all(
            recordings,
            plan,
            args.systems.replace(",", " ").split(),
            job_count(args),
            args.use_labels,
            talkers,
        )
        for system, own in ratios.items():
            write_scores(folder / f"{system}.scores", trials, np.nan_to_num(own))

        # The trials that no system could judge hold 0, which a real score may be too.
        unscored = np.flatnonzero(np.all([np.isnan(own) for own in ratios.values()], axis=0))
        write_tsv(folder / SKIPPED, COLUMNS, sorted(skipped))
        write_tsv(
            folder / UNSCORED,
            ("enrol", "test"),
            (trials.name(t).split() for t in unscored.tolist()),
        )
        if talkers:
            write_text(folder / TURNS, "".join(_rttm(talkers)))
    mention(skipped)
    if several := sorted(key for key, own in talkers.items() if len(own) > 1):
        log.warning(
            "%d recordings hold more than one talker (%s), so each was scored: see %s",
            *(len(several), examples(several), args.out / TURNS),
        )


def _rttm(talkers: Talkers) -> Iterator[str]:
    for key, own in sorted(talkers.items()):
        turns = ((*turn, n) for n, talker in enumerate(own, 1) for turn in talker.turns)
        for start, end, n in sorted(turns):
            yield f"SPEAKER {key} 1 {start:.2f} {end - start:.2f} <NA> <NA> talker{n} <NA> <NA>\n"


def _is_from_first_release(folder: Path) -> bool:
    headers = {folder / SKIPPED: b"id\tstream\treason\n", folder / UNSCORED: b"enrol\ttest\n"}
    return all(p.is_file() and p.read_bytes().startswith(header) for p, header in headers.items())
