"""Clear up after a killed run, and refuse now what would stop this one hours later."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.errors import VoxcueError
from voxcue.files import PARTIAL, check_folder
from voxcue.ownership import Ledger, adopt

FILES = ("path.sh", "settings.json", "times.tsv", "results.tsv", "skipped.tsv", "report.html")
FOLDERS = ("scores", "model")
LINKS = ("conf", "local", "steps", "utils")


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    here = Path()
    if not Ledger(here).has_entries():
        _adopt_first_release()
    Ledger(here).require(map(Path, FILES))
    for name in FOLDERS:
        check_folder(Path(name))
    for link in map(Path, LINKS):
        if link.exists() and not link.is_symlink():
            raise VoxcueError(f"{link.resolve()} is in the place of a link to the recipe: move it")

    for calls in list(here.glob("exp/jobs/*/1.calls")):
        shutil.rmtree(calls.parent)
    for path in list(here.rglob(f"{PARTIAL}*")):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _adopt_first_release() -> None:
    """It left no stamp beside these files."""
    if not Path("data/.prepared").exists():
        return
    for table in Path().glob("data/*/recordings.tsv"):
        header = table.read_text(encoding="utf-8").partition("\n")[0].split("\t")
        if "wav_command" in header:
            names = [table.name, "wav.scp", "segments", "text", "spk2utt", "spk2gender", "utt2spk"]
            names += [f"utt2{column}" for column in header]
            adopt(table.parent, (table.with_name(name) for name in names))
    listed = [".prepared", *Path("data/.prepared").read_text(encoding="utf-8").splitlines()]
    adopt(Path("data"), (Path("data", name) for name in listed))
    files = list(map(Path, FILES))
    for pattern in ("*.scp", "*.txt", "skipped"):
        files += [p for p in Path().glob(f"exp/streams/*/*/{pattern}") if p.parent.name != "model"]
    for folder in dict.fromkeys(path.parent for path in files):
        adopt(folder, (path for path in files if path.parent == folder))
