"""Turn a corpus, as it is distributed, into data directories and trial lists."""

import argparse
import json
from collections.abc import Callable
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING

from voxcue.engine.configuration import LABELS
from voxcue.errors import VoxcueError, choices
from voxcue.ownership import Ledger

if TYPE_CHECKING:
    from voxcue.prepare.layout import Corpus

SETTINGS = Path("settings.json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("layout", metavar="LAYOUT", help="a module of voxcue.prepare")
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder to fill")


def run(args: argparse.Namespace) -> None:
    from voxcue.prepare.label_corpus import without_trials
    from voxcue.prepare.layout import write_corpus

    if not args.corpus.exists():
        raise VoxcueError(f"{args.corpus} does not exist: give the corpus with --corpus")
    home = args.corpus if args.corpus.is_dir() else args.corpus.parent
    if home.resolve().is_relative_to(args.data.resolve()) and Ledger(home).has_entries():
        raise VoxcueError(f"{args.corpus} would be rewritten: copy it out of {args.data} first")
    prepare = preparer(args.layout)
    table = json.loads(SETTINGS.read_bytes())["corpus"] if SETTINGS.exists() else {}
    # The others are for a user's own script, which has called this step.
    options = {name: table[name] for name in options_of(prepare) if name in table}
    try:
        signature(prepare).bind(args.corpus, **options)
    except TypeError as error:
        raise VoxcueError(f"[corpus] in the conf does not suit {args.layout}: {error}") from None
    # Resolved, or another spelling of the same path would redo every stage.
    corpus = prepare(args.corpus.resolve(), **options)
    if table.get(LABELS) and LABELS not in options:
        corpus = without_trials(corpus, table[LABELS], args.corpus)
    write_corpus(corpus, args.data)


def layouts() -> list[str]:
    modules = sorted(Path(__file__).parents[1].glob("prepare/*.py"))
    return [path.stem for path in modules if b"\ndef prepare(" in path.read_bytes()]


def preparer(layout: str) -> Callable[..., Corpus]:
    if layout not in layouts():
        raise VoxcueError(f"no layout is named '{layout}'; {choices(layout, layouts())}")
    return import_module(f"voxcue.prepare.{layout}").prepare


def options_of(prepare: Callable[..., object]) -> dict[str, Parameter]:
    """Its parameters after the corpus, which `[corpus]` sets."""
    return dict(list(signature(prepare, eval_str=True).parameters.items())[1:])
