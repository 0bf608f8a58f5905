"""Resolve a conf file into the work folder's settings.json, and refuse a faulty one at once."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import make_dataclass
from pathlib import Path

from voxcue.combination.fusion import FUSION_FILE
from voxcue.corpus.naming import plain
from voxcue.corpus.stored import FIELDS
from voxcue.engine.configuration import LABELS, resolve
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.validation import Fault, faults_in
from voxcue.errors import VoxcueError
from voxcue.files import write_text
from voxcue.root import recipe_root
from voxcue.steps.prepare_corpus import layouts, options_of, preparer

RESERVED = {*FIELDS, "set", "cut", "original", "verification", "any_label"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--conf", type=Path, required=True)
    parser.add_argument("--systems", default="", help="systems or combinations, between spaces")
    parser.add_argument("--labels", default="", help="only these columns' tasks")
    parser.add_argument("--columns", default="", help="as `columns` under [corpus]")
    parser.add_argument("--audio", default="", help="as `audio` under [corpus]")


def run(args: Namespace) -> None:
    asked = args.systems.replace(",", " ").split()
    options = {LABELS: _labels(args.labels), "columns": args.columns, "audio": args.audio}
    changes = {"corpus": {key: value for key, value in options.items() if value}}
    if args.labels and Path("model", FUSION_FILE).exists():
        raise VoxcueError(
            f"{Path('model').resolve()} also verifies speakers, and --labels would put a pack that "
            "does not in its place: choose another --work"
        )
    settings = resolve(args.conf, recipe_root() / "conf", asked, [_corpus_faults], changes)
    write_text(Path("settings.json"), json.dumps(settings, indent=1) + "\n")


def _labels(text: str) -> list[str]:
    """Between commas, a name may hold spaces."""
    labels = list(dict.fromkeys(filter(None, map(plain, text.split("," if "," in text else None)))))
    if text and not labels:
        raise VoxcueError(f"--labels '{text}' names no column")
    for label in RESERVED.intersection(labels):
        raise VoxcueError(
            f"'{label}' has a meaning of its own in a run: give that column another name, "
            f"as in --columns 'kind={label}, {label}=' --labels kind"
        )
    return labels


def _corpus_faults(settings: RecipeSettings) -> Iterator[Fault]:
    """A user's own script may take any options."""
    if not settings.prepare:
        yield Fault(["prepare"], 'name the script for the corpus, or add include = "folder.conf"')
    layout = settings.prepare.removeprefix("local/prepare_").removesuffix(".sh")
    if settings.corpus and (layout in layouts() or layout == "demo"):
        options = options_of(preparer("benchmark" if layout == "demo" else layout))
        fields = [(p.name, p.annotation, None) for p in options.values()]
        own = {key: value for key, value in settings.corpus.items() if key != LABELS}
        yield from faults_in(make_dataclass("Corpus", fields), own, ["corpus"])
