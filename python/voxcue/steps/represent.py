"""Extract what the verification systems need, for the sets that they need it for."""

from argparse import ArgumentParser, Namespace

from voxcue.engine.workspace import Workspace
from voxcue.verification.training import SPLITS, TrialSet, background_sets, verification_systems


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("streams", nargs="*", help="go only as far as these (default: all the way)")


def run(args: Namespace) -> None:
    workspace = Workspace()
    tested = [name for name in SPLITS if TrialSet(workspace, name).paths]
    for system in verification_systems(workspace):
        streams = workspace.settings.representations(system)
        if args.streams:
            streams = [s for s in workspace.settings.upstream(streams) if s in args.streams]
        workspace.extract(streams, [*background_sets(workspace, system), *tested])
