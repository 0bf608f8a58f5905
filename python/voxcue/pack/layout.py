"""What a model pack holds, and the checks on opening one.

pack.json                 format version, settings, and every file's size
streams/<stream>/model/   what the extractors learnt
systems/<system>/         back ends and cohorts
detectors/<label>/        one for each classification task
fusion.json               calibrations and combinations
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voxcue import __version__
from voxcue.engine.settings import Settings
from voxcue.errors import VoxcueError, examples

FORMAT = 1
MANIFEST = "pack.json"
STREAMS, SYSTEMS, DETECTORS = "streams", "systems", "detectors"


def write_manifest(folder: Path, settings: Mapping[str, Any]) -> None:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    manifest = {"format": FORMAT, "release": __version__, "settings": settings, "files": sizes}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> Settings:
    """The pack's settings, once it is known to be whole and to refer to nothing outside itself."""
    if not (folder / MANIFEST).is_file():
        raise VoxcueError(f"{folder} has no {MANIFEST}: give the model/ folder that run.sh leaves")
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] != FORMAT:
            raise VoxcueError(
                f"{folder} is a pack of format {manifest['format']}, and this release reads "
                f"format {FORMAT}: upgrade voxcue"
            )
        settings, sizes = Settings(manifest["settings"]), dict(manifest["files"])
        names = [*settings["stream"], *settings["system"]]
    except (ValueError, KeyError, TypeError) as error:
        raise VoxcueError(f"{folder / MANIFEST} is damaged ({error!r}): copy it again") from None
    for name in names:
        require_plain_name(name, folder)
    if links := [path for path in folder.rglob("*") if path.is_symlink()]:
        raise VoxcueError(f"{folder} holds links ({examples(links)}): a pack has only plain files")
    found = {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.rglob("*")}
    if damaged := [name for name, size in sizes.items() if found.get(name) != size]:
        raise VoxcueError(f"{folder} lacks all or part of {examples(damaged)}: copy it again")
    return settings


def require_plain_name(name: str, folder: Path) -> None:
    """Names become file names, so one like ../x would reach outside."""
    if not name or name.startswith(".") or Path(name).name != name:
        raise VoxcueError(f"{folder} has a system or stream named '{name}', which is no plain name")
