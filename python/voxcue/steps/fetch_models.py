"""Download the speaker model now, so that no job waits for it. The run can go on without."""

from argparse import ArgumentParser, Namespace

from voxcue.engine.workspace import Workspace
from voxcue.steps.needs import needed_streams


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    workspace = Workspace()
    for stream in needed_streams(workspace):
        workspace.settings.extractor(stream).fetch()
