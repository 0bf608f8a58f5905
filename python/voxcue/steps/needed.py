"""Print true if a system that is switched on uses a model from a folder, and it can be trained."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.steps.needs import is_needed

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)
    parser.add_argument("--from-words-of", metavar="SET", help="training needs this set's words")


def run(args: Namespace) -> None:
    workspace = Workspace()
    needed = is_needed(workspace, args.folder)
    if needed and args.from_words_of and not _has_words(workspace, args.from_words_of):
        log.warning(
            "The systems that need %s are left out: there are no transcripts to train it on. With "
            'extras = ["neural"] in the conf, a pretrained recogniser writes them for English.',
            args.folder,
        )
        discard(args.folder)  # an earlier corpus's
        needed = False
    print(str(needed).lower())


def _has_words(workspace: Workspace, name: str) -> bool:
    return workspace.has(name) and (
        "neural" in workspace.settings.extras
        or any(recording.labels.get("text") for recording in workspace.recordings(name))
    )
