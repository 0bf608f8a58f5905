"""Score a trial list with a model pack: a file of log-likelihood ratios for each system."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from voxcue.commands.data import given_data
from voxcue.commands.options import add_pack_arguments, job_count, open_pack
from voxcue.corpus.scores import write_scores
from voxcue.corpus.trials import read_enrolments, read_trials, resolve_enrolments
from voxcue.files import whole_folder, write_tsv
from voxcue.ownership import adopt
from voxcue.pack.skipped import mention
from voxcue.verification.plan import Plan

SKIPPED, UNSCORED = "skipped.tsv", "unscored.tsv"


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser)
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
    pack, recordings, trials = open_pack(args), given_data(args), read_trials(args.trials)
    enrolments = args.enroll and read_enrolments(args.enroll)
    plan = Plan.of(trials, resolve_enrolments(trials, recordings, enrolments, args.trials))
    names = [SKIPPED, UNSCORED, *(f"{system}.scores" for system in pack.systems)]
    if _is_from_first_release(args.out):
        adopt(args.out, (args.out / name for name in names))
    with whole_folder(args.out, names) as folder:
        ratios, skipped = pack.score_all(
            recordings,
            plan,
            args.systems.replace(",", " ").split(),
            job_count(args),
            args.use_labels,
        )
        for system, own in ratios.items():
            write_scores(folder / f"{system}.scores", trials, np.nan_to_num(own))

        # The trials that no system could judge hold 0, which a real score may be too.
        unscored = np.flatnonzero(np.all([np.isnan(own) for own in ratios.values()], axis=0))
        write_tsv(folder / SKIPPED, ("id", "stream", "reason"), sorted(skipped))
        write_tsv(
            folder / UNSCORED,
            ("enrol", "test"),
            (trials.name(t).split() for t in unscored.tolist()),
        )
    mention(skipped)


def _is_from_first_release(folder: Path) -> bool:
    headers = {folder / SKIPPED: b"id\tstream\treason\n", folder / UNSCORED: b"enrol\ttest\n"}
    return all(p.is_file() and p.read_bytes().startswith(header) for p, header in headers.items())
