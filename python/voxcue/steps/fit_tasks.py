"""Fit the tasks in settings.json to the prepared corpus: the sets of each label, and its systems.

With --labels, or where a corpus gives no trials, only those labels' tasks are left.
"""

import json
import logging
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from voxcue.classification.rows import FEWEST_GROUPS
from voxcue.corpus.naming import meaning
from voxcue.engine.configuration import LABELS
from voxcue.engine.workspace import ASR, Workspace
from voxcue.errors import VoxcueError
from voxcue.files import write_text
from voxcue.prepare.classes import can_be_learnt, class_sizes, described
from voxcue.prepare.label_corpus import KNOWN_LABELS, NOT_TRAINING, known_labels
from voxcue.steps.pool_languages import set_of
from voxcue.verification.work import tested_sets

log = logging.getLogger(__name__)

Table = dict[str, Any]

SETTINGS, TEMPLATE = Path("settings.json"), "any_label"
RECOGNIZERS = Path("exp/recognizers")


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    workspace, table = Workspace(), json.loads(SETTINGS.read_bytes())
    tasks, has_trials = table["task"], bool(tested_sets())
    found = known_labels(workspace.recordings("train")) if workspace.has("train") else []
    labels = table["corpus"].get(LABELS) or ([] if has_trials else found)
    if labels:
        table["corpus"][LABELS] = labels
        _switch_on(workspace, table)
        if earlier := sorted({path.name for path in Path("model/detectors").glob("*")} - {*labels}):
            log.info("no longer in the pack, unless --labels names them: %s", " ".join(earlier))
    elif workspace.has("train"):
        for name in (name for name in KNOWN_LABELS if name not in found):
            _leave_out_train(workspace, tasks[name])
    fitted = {name: _fitted(workspace, table, name, has_trials) for name in labels or found}
    table["task"] = fitted if labels else tasks | fitted
    if labels and not workspace.has("train"):
        _train_streams_on_labels(table)
    write_text(SETTINGS, json.dumps(table, indent=1) + "\n")


def _leave_out_train(workspace: Workspace, task: Table) -> None:
    """Or its systems' recognisers would be trained for nothing."""
    sizes = class_sizes(workspace.recordings("train"), task["label"])
    if len(sizes) > 1 and not can_be_learnt(sizes):
        log.warning(described(sizes, task["label"]))
    if not sizes:
        task["sets"] = [name for name in task["sets"] if name != "train"]


def _fitted(workspace: Workspace, table: Table, name: str, has_trials: bool) -> Table:
    """A task of that name stays, and gains the template's systems if it loses any of its own."""
    template, task = table["task"][TEMPLATE], table["task"].get(name, {})
    if not task and meaning(name) == "language":
        task = table["task"]["language"] | {"label": name}
    sets = _sets_with(workspace, name, task["sets"]) if task.get("label") == name else []
    if not sets:
        task = template | {"label": name, "sets": _sets_with(workspace, name, _training_sets())}
        task["systems"] = list(dict.fromkeys([*template["systems"], *_chosen(workspace)]))
        return task | ({"group": _takes(workspace, task["sets"])} if name == "speaker" else {})

    own, streams = task.get("systems", []), task.get("representations", {})

    def usable(systems: Iterable[str]) -> list[str]:
        return [s for s in systems if _can_train(workspace, s, streams.get(s), has_trials)]

    running = {*usable(own)} & {*table["systems"]}
    if running and "train" not in sets:  # the corpus is the one that the task was made for
        return task
    task = task | {
        "contrastive": usable(task.get("contrastive", [])),
        "combinations": {
            k: of for k, of in task.get("combinations", {}).items() if usable(of) == of
        },
        "protocol": template["protocol"] | task.get("protocol", {}),
    }
    if running != {*own}:
        task["systems"] = list(dict.fromkeys([*usable(own), *template["systems"]]))
        task["representations"] = ({} if has_trials else template["representations"]) | streams
    return task


def _can_train(workspace: Workspace, system: str, stream: str | None, has_trials: bool) -> bool:
    """Whether the corpus has data for the recognisers that a system stands on."""
    settings = workspace.settings
    needed = settings.externals([stream] if stream else settings.representations(system))
    has_data = {
        ASR: workspace.has("asr_train") or (has_trials and "neural" in settings.extras),
        RECOGNIZERS: any(Path("data").glob("recognizer_*")),
    }
    return all(
        has for home, has in has_data.items() for p in needed if Path(p).is_relative_to(home)
    )


def _chosen(workspace: Workspace) -> list[str]:
    """The systems that tell labels, among those that the user has picked out, if any."""
    settings = workspace.settings
    usable = {name for name, s in settings.system.items() if s.extra in ("", *settings.extras)}
    picked = settings.systems if {*settings.systems} != usable else ()
    return [name for name in picked if settings.system[name].classify]


def _switch_on(workspace: Workspace, table: Table) -> None:
    """Every system that is installed, unless the user has picked some that tell labels."""
    if "neural" not in table["extras"] and not table["synthetic"] and _has_encoder(table):
        table["extras"].append("neural")
    if not _chosen(workspace):
        systems = workspace.settings.system.items()
        table["systems"] = [name for name, s in systems if s.extra in ("", *table["extras"])]


def _has_encoder(table: Table) -> bool:
    if not all(map(find_spec, ("torch", "transformers"))):
        log.info("Most labels are told far better with Whisper: utils/setup.sh neural installs it")
        return False
    from voxcue.streams.pretrained.weights import model_file

    try:
        model_file(table["stream"]["encoder"]["model"], "config.json")
    except VoxcueError as error:
        log.warning("The pretrained encoders are left out: %s", error)
        return False
    return True


def _training_sets() -> list[str]:
    names = (path.parent.name for path in Path("data").glob("*/recordings.tsv"))
    return sorted({*names} - {*NOT_TRAINING})


def _sets_with(workspace: Workspace, column: str, names: Iterable[str]) -> list[str]:
    """Not those that the recipe makes from others."""
    made = {*workspace.settings.derived, *map(set_of, workspace.settings.recognizers.bank)}
    return [
        name
        for name in names
        if name not in made and workspace.has(name)
        if any(column in r.labels and r.original == r.id for r in workspace.recordings(name))
    ]


def _takes(workspace: Workspace, sets: Iterable[str]) -> str:
    """What folds keep together where speakers are the classes: sessions, if they have enough."""
    sessions = defaultdict(set)
    for recording in (r for name in sets for r in workspace.recordings(name)):
        sessions[recording.speaker].add(recording.labels.get("session"))
    if median(map(len, sessions.values())) >= FEWEST_GROUPS:
        return "session"
    log.warning("speaker: too few sessions to test on others, so its figures will be too good")
    return "original"


def _train_streams_on_labels(table: Table) -> None:
    sets = sorted({name for task in table["task"].values() for name in task["sets"]})
    for stream in table["stream"].values():
        stream.setdefault("train_on", [name for name in sets if name in _training_sets()])
