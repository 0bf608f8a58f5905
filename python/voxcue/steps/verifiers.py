"""Print the verification systems that can be run. With none, earlier scores are removed."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.verification.work import ANALYSIS, FUSION, tested_sets, verification_systems


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    systems = verification_systems(Workspace()) if tested_sets() else []
    for folder in () if systems else (FUSION, ANALYSIS, Path("scores")):
        discard(folder)
    print(*systems)
