"""What a model pack holds, and the checks on opening one.

pack.json                 format version, settings, and every file's size and checksum
streams/<stream>/model/   what the extractors learnt
systems/<system>/         back ends and cohorts
detectors/<label>/        one for each classification task
fusion.json               calibrations and combinations
"""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import xxhash

from voxcue import __version__
from voxcue.backends.base import Classifier
from voxcue.engine.parts import OWN, allow_parts_in, is_built_in
from voxcue.engine.settings import Settings
from voxcue.engine.tables import ConfTable, built
from voxcue.errors import VoxcueError
from voxcue.files import whole_folder
from voxcue.ownership import file_digest
from voxcue.pack.integrity import (
    CHECKED_AT_ONCE,
    Checksums,
    damaged,
    require_listed_files,
)
from voxcue.pack.migration import (
    FORMAT,
    Document,
    Documents,
    detector_systems,
    migrate,
    part_tables,
)

BUILT_IN = Path(__file__).with_name("builtin")
BUILT_IN_LANGUAGE = Path(__file__).with_name("builtin_language")
"""Apart, so that it can change while speakers who are enrolled with `BUILT_IN` stay valid."""
MANIFEST = "pack.json"
STREAMS, SYSTEMS, DETECTORS = "streams", "systems", "detectors"


@dataclass(frozen=True)
class Contents:
    """An opened pack, in today's format."""

    folder: Path
    settings: Settings
    documents: Documents
    """Its JSON files, by their paths in it. Read them here, since they may have been migrated."""
    checksums: Checksums

    def can_make(self, streams: Sequence[str]) -> bool:
        """Whether the pretrained models that they stand on can be had."""
        return all(self.settings.extractor(s).fetch() for s in self.settings.upstream(streams))

    def verify_streams(self, streams: Sequence[str]) -> None:
        self.checksums.verify_under(STREAMS, self.settings.upstream(streams))

    def fingerprint(self) -> str:
        """Of its files, so that it holds for any copy and in any release. Stores keep it."""
        manifest = self.documents[MANIFEST]
        listed = manifest.get("checksums", {})
        digests = (listed.get(n) or file_digest(self.folder / n) for n in sorted(manifest["files"]))
        return xxhash.xxh3_64_hexdigest(" ".join(digests).encode())


def write_manifest(folder: Path, settings: Settings) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    files = {name: path for name, path in files.items() if name != MANIFEST and name[0] != "."}
    manifest = {
        "format": FORMAT,
        "release": __version__,
        "settings": asdict(settings),
        "settings_checksum": _checksum_of(asdict(settings)),
        "files": {name: path.stat().st_size for name, path in files.items()},
        "checksums": {name: file_digest(path) for name, path in files.items()},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


@contextmanager
def copied(contents: Contents, out: Path) -> Iterator[Path]:
    """Yield a copy in today's format to change. If the block succeeds, it becomes `out`."""
    if out.resolve().is_relative_to(contents.folder):
        raise VoxcueError(f"{out} would change the pack {contents.folder}: choose another output")
    names = list(contents.documents[MANIFEST]["files"])
    with whole_folder(out) as folder:
        contents.checksums.verify(names)
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name in contents.documents:
                (folder / name).write_text(json.dumps(contents.documents[name]), encoding="utf-8")
            else:
                shutil.copyfile(contents.folder / name, folder / name)
        yield folder
        write_manifest(folder, built(Settings, contents.documents[MANIFEST]["settings"]))


def read_pack(folder: Path, parts: Path | None = None) -> Contents:
    """Once it is known to be whole, and to refer to nothing outside itself but `parts`."""
    if not (folder / MANIFEST).is_file():
        raise VoxcueError(f"{folder} has no {MANIFEST}: give the model/ folder that run.sh leaves")
    try:
        return _read_pack(folder, parts)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise VoxcueError(f"{folder / MANIFEST} is damaged ({error!r}): copy it again") from None


def require_plain_name(name: str, folder: Path) -> None:
    """Names become file names, so one like ../x would reach outside."""
    if not name or name.startswith(".") or Path(name).name != name:
        raise VoxcueError(f"{folder} has a system or stream named '{name}', which is no plain name")


def _read_pack(folder: Path, parts: Path | None) -> Contents:
    manifest = _document(folder, MANIFEST)
    version, sizes = manifest["format"], dict(manifest["files"])
    if version not in range(1, FORMAT + 1):
        raise VoxcueError(
            f"{folder} is a pack of format {version}, and this release reads "
            f"formats up to {FORMAT}: upgrade voxcue"
        )
    for name in (*manifest["settings"]["stream"], *manifest["settings"]["system"]):
        require_plain_name(name, folder)
    require_listed_files(folder, sizes)
    listed = {} if version == 1 else {name: manifest["checksums"][name] for name in sizes}
    checksums = Checksums(folder.resolve(), listed)
    own_json = [name for name in sizes if name.endswith(".json") and not name.startswith(STREAMS)]
    checksums.verify([*own_json, *(name for name in sizes if sizes[name] < CHECKED_AT_ONCE)])
    documents = {MANIFEST: manifest, **{name: _document(folder, name) for name in own_json}}
    migrate(documents)

    names = {str(table.get("extractor") or table["backend"]) for table in part_tables(documents)}
    _allow_own_parts(folder, names, parts)
    # What this release wrote about its own parts has been checked, and checking is slow to start.
    is_checked = manifest.get("settings_checksum") == _checksum_of(manifest["settings"])
    if not (is_checked and all(map(is_built_in, names))):
        _check_settings(folder, documents)
    settings = built(Settings, manifest["settings"])
    if version == 1:
        from voxcue.pack.format1_damage import require_undamaged

        require_undamaged(folder, sizes, settings)
    return Contents(folder.resolve(), settings, documents, checksums)


def _document(folder: Path, name: str) -> Document:
    try:
        return dict(json.loads((folder / name).read_bytes()))
    except ValueError, TypeError:
        raise damaged(folder, [name]) from None


def _checksum_of(settings: ConfTable) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps([__version__, settings]).encode())


def _allow_own_parts(folder: Path, names: Iterable[str], parts: Path | None) -> None:
    files = sorted({name.rpartition(":")[0] for name in names if OWN in name})
    if files and parts is None:
        raise VoxcueError(
            f"{folder} was trained with code that is not voxcue's: {', '.join(files)}. If you "
            "trust that code, name its folder with --parts DIR, or in Python with parts=DIR"
        )
    if files and parts is not None:
        if absent := [name for name in files if not (parts / Path(name).name).is_file()]:
            raise VoxcueError(f"{folder} needs {', '.join(absent)}, which {parts} does not hold")
        allow_parts_in([parts])


def _check_settings(folder: Path, documents: Documents) -> None:
    from voxcue.engine.checks import settings_faults
    from voxcue.engine.validation import faults_in_part

    faults = [(MANIFEST, settings_faults(documents[MANIFEST]["settings"]))] + [
        (path, faults_in_part(Classifier, system["classify"], [system["name"]]))
        for path, system in detector_systems(documents)
    ]
    for path, found in faults:
        for location, cure in found:
            raise VoxcueError(f"{folder / path}: {'.'.join(map(str, location))}: {cure}")
