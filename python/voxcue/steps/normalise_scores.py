"""Normalise each system's scores by its cohort: the program behind steps/normalise_scores.sh."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import get_args

from voxcue.engine.settings import Norm
from voxcue.steps.experiment import add_options, add_paths, open_workspace
from voxcue.steps.trained import add_sides, trained_systems, trial_set
from voxcue.verification.scorer import Scorer
from voxcue.verification.scoring import normalise

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    add_sides(parser)
    parser.add_argument("--norm", choices=get_args(Norm))
    add_paths(parser, "backends", "raw", "into")


def run(args: Namespace) -> None:
    workspace = open_workspace(args, args.data, args.into)
    scorers = []
    for system in trained_systems(args, workspace.settings, args.backends):
        folder = args.backends / system.name
        if args.norm not in (None, "none") and not any(folder.glob("*/cohort")):
            log.warning("%s was trained without a cohort, so its scores stay raw", system.name)
        norm = replace(system.normalisation, kind=args.norm or system.normalisation.kind)
        scorers.append(Scorer(replace(system, normalisation=norm), folder))
    sets = [trial_set(args, folder) for folder in args.data]
    normalise(workspace, scorers, sets, args.raw, args.into)
