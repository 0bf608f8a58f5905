"""Train verification systems and score the trial lists. Prints their figures on dev."""

import logging
from argparse import ArgumentParser, Namespace

import numpy as np

from voxcue.engine.workspace import Workspace
from voxcue.evaluation.metrics import measure
from voxcue.verification.baseline import UNTRAINED
from voxcue.verification.training import (
    SPLITS,
    TrialSet,
    system_folder,
    train_systems,
    verification_systems,
)

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "systems", nargs="*", help="try these on dev alone (default: all, on dev and eval)"
    )


def run(args: Namespace) -> None:
    workspace = Workspace()
    systems = args.systems or verification_systems(workspace)
    train_systems(workspace, systems)
    for system in systems:
        if (system_folder(system) / UNTRAINED).exists():
            log.info("%s is left untrained and unnormalised: dev shows no clear gain", system)
    for name in ["dev"] if args.systems else SPLITS:
        split = TrialSet(workspace, name)
        scores = split.raw_scores(systems) if systems and split.paths else {}
        for system in args.systems:
            # Before calibration, a trial without a score is best put among the nontargets.
            filled = np.nan_to_num(scores[system], nan=np.nanmedian(scores[system]))
            for stem, own in split.by_list(filled).items():
                if (is_target := split.trials[stem].is_target) is not None:
                    figures = measure(own, is_target)
                    shown = (f"{key} {figures[key]:.3f}" for key in ("eer", "min_dcf", "min_cllr"))
                    print(system, stem, *shown, sep="  ")
