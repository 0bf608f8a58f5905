"""Resolve a conf file into the work folder's settings.json, and refuse a faulty one at once."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import make_dataclass
from pathlib import Path

from voxcue.engine.configuration import resolve
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.validation import Fault, faults_in
from voxcue.files import write_text
from voxcue.root import recipe_root
from voxcue.steps.prepare_corpus import layouts, options_of, preparer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--conf", type=Path, required=True)
    parser.add_argument("--systems", default="", help="systems or combinations, between spaces")


def run(args: Namespace) -> None:
    asked = args.systems.replace(",", " ").split()
    settings = resolve(args.conf, recipe_root() / "conf", asked, [_corpus_faults])
    write_text(Path("settings.json"), json.dumps(settings, indent=1) + "\n")


def _corpus_faults(settings: RecipeSettings) -> Iterator[Fault]:
    """A user's own script may take any options."""
    if not settings.prepare:
        yield Fault(["prepare"], 'name the script for the corpus, or add include = "folder.conf"')
    layout = settings.prepare.removeprefix("local/prepare_").removesuffix(".sh")
    if settings.corpus and (layout in layouts() or layout == "demo"):
        options = options_of(preparer("benchmark" if layout == "demo" else layout))
        fields = [(p.name, p.annotation, None) for p in options.values()]
        yield from faults_in(make_dataclass("Corpus", fields), settings.corpus, ["corpus"])
