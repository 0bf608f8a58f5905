"""What the steps share that work on any data directory, in a work folder or outside one."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from voxcue.corpus.intake import set_name
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.settings import SystemSettings
from voxcue.engine.tables import built
from voxcue.engine.workspace import ASR, ASR_SPEECH, Workspace
from voxcue.errors import VoxcueError, choices
from voxcue.steps.setting import settings_table


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--conf", default="", help="default: the work folder's, or folder.conf")
    parser.add_argument("--systems", default="", help="between spaces")


def add_paths(parser: ArgumentParser, *names: str) -> None:
    """Data directories, then these, of which the last is the output."""
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA")
    for name in names:
        parser.add_argument(name, type=Path, metavar=name.upper())


def open_workspace(
    args: Namespace,
    data: Sequence[Path],
    output: Path,
    train: Path | None = None,
    asr: Path = ASR,
) -> Workspace:
    """Its streams lie in `output`, and its logs beside that. `train` teaches their models."""
    names = Counter(map(set_name, data))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise VoxcueError(f"two data directories are named {repeated[0]}: rename one")
    sets = {set_name(folder): folder for folder in (*data, *filter(None, [train]))}
    for path in (*sets.values(), *(v for v in vars(args).values() if isinstance(v, Path))):
        if path is not output and path.resolve() == output.resolve():
            raise VoxcueError(f"{path} is an input too: choose another output")
    if absent := [folder for folder in sets.values() if not folder.exists()]:
        raise VoxcueError(f"there is no data directory at {absent[0]}")
    settings = RecipeSettings.of(settings_table(args.conf))
    trained_on = set_name(train) if train else "train"
    streams = {name: _placed(table, trained_on, asr) for name, table in settings.stream.items()}
    sets[ASR_SPEECH] = asr / ASR_SPEECH
    exp = Path("exp") if output.is_relative_to("exp") else output.parent
    return Workspace(Path(), replace(settings, stream=streams), sets, output, exp)


def asked_systems(args: Namespace, settings: RecipeSettings, found: Sequence[str]) -> list[str]:
    """Those of --systems, with a named set as its members; by default, all that were `found`."""

    def members(name: str) -> list[str]:
        if name in settings.combination:
            listed = settings.combination[name].of
            return [each for member in listed for each in members(member)] if listed else [*found]
        if name not in found:
            raise VoxcueError(f"there is nothing for a system '{name}'; {choices(name, found)}")
        return [name]

    asked = args.systems.replace(",", " ").split() or found
    return list(dict.fromkeys(member for name in asked for member in members(name)))


def systems_in(args: Namespace, settings: RecipeSettings, folder: Path) -> list[str]:
    """Of those that an earlier step has left a subfolder for."""
    found = sorted(path.name for path in folder.glob("[!.]*") if path.is_dir())
    if not found:
        raise VoxcueError(f"{folder} holds no systems: give the output of the step before")
    return asked_systems(args, settings, found)


def system_settings(settings: RecipeSettings, name: str) -> SystemSettings:
    """A system that the conf does not know, such as someone's vectors, gets an SVM and TZ-norm."""
    own = {"representation": "vectors", "verify": {"backend": "svm"}, "norm": "tz"}
    return settings.system.get(name) or built(SystemSettings, asdict(settings.verification) | own)


def _placed(table: Mapping[str, object], train: str, asr: Path) -> Mapping[str, object]:
    """A stream's table, with these in place of a work folder's training set and recogniser."""
    placed = {
        key: str(asr / Path(value).relative_to(ASR))
        if isinstance(value, str) and Path(value).is_relative_to(ASR)
        else value
        for key, value in table.items()
    }
    sets = placed.get("train_on", ("train",))
    if train != "train" and isinstance(sets, tuple):
        placed["train_on"] = tuple(train if name == "train" else name for name in sets)
    return placed
