"""Score trial lists with each system: the program behind steps/score_trials.sh."""

from argparse import ArgumentParser, Namespace

from voxcue.steps.experiment import add_options, add_paths, open_workspace
from voxcue.steps.trained import add_sides, trained_systems, trial_set
from voxcue.verification.scorer import Scorer
from voxcue.verification.scoring import score


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    add_sides(parser)
    add_paths(parser, "vectors", "backends", "into")


def run(args: Namespace) -> None:
    workspace = open_workspace(args, args.data, args.into)
    systems = trained_systems(args, workspace.settings, args.backends)
    scorers = [Scorer(system, args.backends / system.name) for system in systems]
    sets = [trial_set(args, folder) for folder in args.data]
    score(workspace, scorers, sets, args.vectors, args.into)
