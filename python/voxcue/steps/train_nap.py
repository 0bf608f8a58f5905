"""Train each system's channel compensation: the program behind steps/train_nap.sh."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from voxcue.backends.base import Verifier
from voxcue.corpus.intake import set_name
from voxcue.engine.settings import SystemSettings, stream_of
from voxcue.engine.validation import faults_in_part
from voxcue.errors import VoxcueError
from voxcue.pack.layout import require_plain_name
from voxcue.steps.experiment import (
    add_options,
    add_paths,
    asked_systems,
    open_workspace,
    system_settings,
)
from voxcue.steps.trained import add_sides, trial_set
from voxcue.verification.training import train_nap


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    add_sides(parser)
    parser.add_argument("--dev", default="")
    parser.add_argument("--backend")
    parser.add_argument("--rank", type=int, dest="nap")
    parser.add_argument("--scaling")
    add_paths(parser, "vectors", "into")


def run(args: Namespace) -> None:
    workspace = open_workspace(args, args.data, args.into)
    settings = workspace.settings

    def is_extracted(system: str) -> bool:
        homes = (args.vectors / stream_of(s) for s in settings.representations(system))
        return all((home / set_name(args.data[0])).exists() for home in homes)

    if args.vectors.is_file():
        names = args.systems.split() or [args.vectors.stem]
    else:
        verifiers = [name for name, table in settings.system.items() if table.verify]
        names = asked_systems(args, settings, list(filter(is_extracted, verifiers)))
    if not names:
        raise VoxcueError(f"{args.vectors} has no vectors of {args.data[0]}: extract them first")
    for name in names:
        require_plain_name(name, args.into)
    tables = {name: _as_asked(args, system_settings(settings, name)) for name in names}
    dev = trial_set(args, Path(args.dev)) if args.dev else None
    train_nap(workspace, tables, args.data, args.vectors, args.into, dev)


def _as_asked(args: Namespace, table: SystemSettings) -> SystemSettings:
    given = {k: v for k in ("backend", "nap", "scaling") if (v := vars(args)[k]) is not None}
    if not given:
        return table
    is_same = given.get("backend") in (None, table.verify.get("backend"))
    verify = {**(table.verify if is_same else {}), **given}
    for place, cure in faults_in_part(Verifier, verify, []):
        raise VoxcueError(f"{'.'.join(map(str, place))}: {cure}")
    return replace(table, verify=verify, rival={})
