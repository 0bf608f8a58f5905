"""The systems that an earlier step has trained."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.steps.experiment import system_settings, systems_in
from voxcue.verification.system import System
from voxcue.verification.training import Trained
from voxcue.verification.trial_sets import TrialSet


def trained_systems(args: Namespace, settings: RecipeSettings, folder: Path) -> list[System]:
    """With the back ends that they were trained with, and else as the conf has them."""
    return [
        System.of(name, Trained.load(folder / name).applied(system_settings(settings, name)))
        for name in systems_in(args, settings, folder)
    ]


def add_sides(parser: ArgumentParser) -> None:
    parser.add_argument("--sides", default="", help="the output of describe-sides")


def trial_set(args: Namespace, data: Path) -> TrialSet:
    return TrialSet(data, Path(args.sides) if args.sides else None)
