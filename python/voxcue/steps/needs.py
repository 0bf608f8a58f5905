"""Which streams, and which trained recognisers, a run's systems stand on."""

from pathlib import Path

from voxcue.classification.rows import has_classes, task_named
from voxcue.engine.workspace import Workspace
from voxcue.verification.work import tested_sets


def needed_streams(workspace: Workspace) -> list[str]:
    """For the trial lists, and for the tasks that the corpus has data for."""
    settings = workspace.settings
    has_trials = bool(tested_sets())
    streams = [
        stream
        for system in settings.systems
        if has_trials and settings.system[system].verify
        for stream in settings.representations(system)
    ]
    for task in (task_named(workspace, name) for name in settings.task):
        if has_classes(workspace, task):
            listed = {*task.systems, *task.contrastive}
            for system in [*task.always, *listed.intersection(settings.systems)]:
                own = task.representations.get(system)
                streams += [own] if own else settings.representations(system)
    return settings.upstream(streams)


def is_needed(workspace: Workspace, folder: Path) -> bool:
    externals = workspace.settings.externals(needed_streams(workspace))
    return any(Path(path).is_relative_to(folder) for path in externals)
