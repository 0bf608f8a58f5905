"""Gather all that scoring and classifying need into the model pack, model/."""

import shutil
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from voxcue.classification.detector import Detector
from voxcue.classification.examples import SPEECH
from voxcue.combination.fusion import FUSION_FILE
from voxcue.downloads import HUB
from voxcue.engine.settings import Settings, fields_of, files_of
from voxcue.engine.tables import ConfTable
from voxcue.engine.workspace import Workspace
from voxcue.extractor import External
from voxcue.pack import layout
from voxcue.verification.training import DESCRIPTION, Trained
from voxcue.verification.work import (
    FUSION,
    SYSTEMS,
    detector_folder,
    tested_sets,
    verification_systems,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("model"))


def run(args: Namespace) -> None:
    workspace = Workspace()
    settings, systems = workspace.settings, verification_systems(workspace) if tested_sets() else []
    detectors = [folder for task in settings.task if (folder := detector_folder(task)).exists()]
    used = [SPEECH, *(stream for system in systems for stream in settings.representations(system))]
    used += settings.conditions(systems)
    streams = settings.upstream(used + [s for d in detectors for s in Detector.load(d).streams])

    contents = {f"{layout.SYSTEMS}/{system}": SYSTEMS / system for system in systems}
    contents |= {f"{layout.DETECTORS}/{folder.parent.name}": folder for folder in detectors}
    for stream in streams:
        if settings.needs_audio:
            workspace.model(stream)
        if workspace.pipeline.model_folder(stream).exists():
            contents[f"{layout.STREAMS}/{stream}/model"] = workspace.pipeline.model_folder(stream)
    kept = Settings(
        {name: _portable(settings, name) for name in streams},
        {name: Trained.load(SYSTEMS / name).applied(settings.system[name]) for name in systems},
        settings.side_information,
        settings.synthetic,
    )

    def make(folder: Path) -> None:
        for name, source in contents.items():
            shutil.copytree(
                source, folder / name, ignore=shutil.ignore_patterns(".*", "log", DESCRIPTION)
            )
        if systems:
            shutil.copyfile(FUSION / FUSION_FILE, folder / FUSION_FILE)
        layout.write_manifest(folder, kept)

    workspace.once(args.out, [contents, asdict(kept), FUSION], make)


def _portable(settings: Settings, stream: str) -> ConfTable:
    """Files that only training read keep their names, but not their maker's folders."""
    extractor, table = settings.extractor(stream), dict(settings.stream[stream])
    for key, path in fields_of(extractor, External).items():
        name = path if path.startswith(HUB) else Path(path).name
        table[key] = name if key in files_of(extractor) else ""
    return table
