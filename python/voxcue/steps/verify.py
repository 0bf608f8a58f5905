"""Train verification systems and score the trial lists. Prints their figures on dev."""

from argparse import ArgumentParser, Namespace

import numpy as np

from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError
from voxcue.evaluation.metrics import measure
from voxcue.verification import work
from voxcue.verification.kaldi_files import read_lists


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "systems", nargs="*", help="try these on dev alone (default: all, on dev and eval)"
    )


def run(args: Namespace) -> None:
    workspace = Workspace()
    if not (sets := work.tested_sets(["dev"] if args.systems else work.SPLITS)):
        raise VoxcueError("data/trials has no dev lists: run stage 0 first")
    work.describe_sides(workspace, [each.name for each in sets], work.SIDES)
    work.verify(workspace, args.systems or work.verification_systems(workspace), sets)
    dev = sets[0]
    for system in args.systems:
        scores = read_lists(work.NORMALISED / system / dev.name, dev.trials)
        # Before calibration, a trial without a score is best put among the nontargets.
        for stem, own in dev.by_list(np.nan_to_num(scores, nan=np.nanmedian(scores))).items():
            if (is_target := dev.trials[stem].is_target) is not None:
                figures = measure(own, is_target)
                shown = (f"{key} {figures[key]:.3f}" for key in ("eer", "min_dcf", "min_cllr"))
                print(system, stem, *shown, sep="  ")
