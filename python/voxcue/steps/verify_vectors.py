"""Train back ends on a corpus of vectors alone, let dev choose, and score the trial lists."""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.verification.from_vectors import verify
from voxcue.verification.work import tested_sets, verification_systems


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    gc.disable()  # it would walk every id and side, again and again, and free nothing
    workspace = Workspace()
    discard(Path("exp/tasks"))  # those of an earlier corpus, which had audio
    verify(workspace, verification_systems(workspace), tested_sets())
