"""Compensate each system's vectors: the program behind steps/apply_nap.sh."""

from argparse import ArgumentParser, Namespace

from voxcue.steps.experiment import add_options, add_paths, open_workspace
from voxcue.steps.trained import trained_systems
from voxcue.verification.training import apply_nap


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    add_paths(parser, "vectors", "nap", "into")


def run(args: Namespace) -> None:
    workspace = open_workspace(args, args.data, args.into)
    systems = trained_systems(args, workspace.settings, args.nap)
    apply_nap(workspace, systems, args.data, args.vectors, args.nap, args.into)
