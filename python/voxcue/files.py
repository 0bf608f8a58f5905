"""The only ways to write and remove outputs.

An output appears whole or not at all, and nothing is lost that voxcue did not write.
"""

import logging
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from voxcue.errors import VoxcueError
from voxcue.ownership import LEDGER, STAMP, Ledger, is_stream, shown
from voxcue.spreadsheets import tsv_lines

PARTIAL = ".partial.voxcue-"
FILLING = ".filling"

log = logging.getLogger(__name__)


@contextmanager
def whole_file(path: Path, home: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds.

    `home` is a folder above it that keeps the ledger, if not its own.
    """
    if is_stream(path):
        with TemporaryDirectory() as folder:
            yield Path(folder, path.name)
            with Path(folder, path.name).open("rb") as written, path.open("ab") as stream:
                shutil.copyfileobj(written, stream)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    ledger = None if PARTIAL in str(path) else Ledger(path.parent)
    if ledger and home and path.is_relative_to(home.resolve()):
        ledger = Ledger(home.resolve())
    if ledger:
        ledger.require([path])
    with scratch_file(path) as scratch:
        yield scratch
        if ledger:
            ledger.add({path: scratch})


@contextmanager
def scratch_file(path: Path) -> Iterator[Path]:
    """As `whole_file`, but unguarded: for a temporary folder of the caller's own."""
    scratch = path.with_name(f"{PARTIAL}{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path, names: Collection[str] | None = None) -> Iterator[Path]:
    """Yield an empty folder whose files replace all the earlier output, if the block succeeds.

    Others' files stay. Only a caller that gives the `names` it may write can start among them.
    """
    path = path.resolve()
    check_folder(path, names)
    scratch = (path if path.exists() else path.parent) / f"{PARTIAL}{os.getpid()}.{path.name}"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        _move_in(scratch, path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def filled_in_place(path: Path) -> Iterator[None]:
    """Empty a folder for programs that write straight into it, and then list what they wrote.

    Subfolders with a stamp of their own stay: they know whether they still hold.
    """

    def contents() -> list[Path]:
        others = [stamp.parent for stamp in path.glob(f"*/{STAMP}")] + list(path.glob(".*"))
        return [file for file in _files(path) if not any(map(file.is_relative_to, others))]

    ledger = Ledger(path)
    if (path / FILLING).exists():  # after a kill or a job run by hand, the rest may be anyone's
        set_aside(path, [file for file in contents() if not ledger.owns(file)])
    ledger.require(contents())
    remove_from(path)
    path.mkdir(parents=True, exist_ok=True)
    (path / FILLING).touch()
    try:
        yield
    finally:
        Ledger(path).add({file: file for file in contents()})
    (path / FILLING).unlink()


def check_folder(path: Path, names: Collection[str] | None = None) -> None:
    """Refuse now what `whole_folder` would."""
    if path.exists() and not path.is_dir():
        raise VoxcueError(f"{shown(path)} is no folder: choose another output")
    ledger = Ledger(path)
    earlier = ledger.listed()
    ledger.require([*earlier, *(path / name for name in names or ())])
    is_new = names is None and not ledger.has_entries()
    if is_new and (found := next(path.glob("[!.]*"), None)):
        raise VoxcueError(
            f"{shown(path)} holds {found.name}, which this command did not write: "
            "choose a new or empty folder"
        )


def remove(path: Path, home: Path | None = None) -> None:
    """Remove what voxcue wrote at or below `path`, and the folders that this leaves empty."""
    if path.is_dir():
        for folder in sorted({file.parent for file in path.rglob(".*")}, reverse=True):
            remove_from(folder)
            _prune(folder, path.parent)
    elif Ledger(home or path.parent).owns(path):
        path.unlink()


def remove_from(folder: Path) -> None:
    """Remove the files of one folder's ledger. The stamp goes first, since it vouches for them."""
    ledger = Ledger(folder)
    for path in sorted(filter(ledger.owns, ledger.listed()), key=lambda path: path.name != STAMP):
        path.unlink()
        _prune(path.parent, folder)


def set_aside(folder: Path, files: Collection[Path]) -> None:
    """Move a folder's files to a hidden one beside it."""
    if files:
        home = Path(mkdtemp(prefix=f".{folder.resolve().name}.aside.", dir=folder.resolve().parent))
        for file in files:
            target = home / file.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.rename(target)
            _prune(file.parent, folder)
        log.warning("%s had unfinished or changed files: see %s", shown(folder), shown(home))


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_tsv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Floats keep six digits, None is an empty cell, and text stays text in a spreadsheet."""
    rounded = ([f"{x:.6g}" if isinstance(x, float) else x for x in row] for row in rows)
    write_text(path, tsv_lines(header, rounded))


def _move_in(scratch: Path, path: Path) -> None:
    made = sorted(_files(scratch), key=lambda file: file.name == STAMP)
    moves = {path / file.relative_to(scratch): file for file in made}
    if not path.exists():
        if PARTIAL not in str(path):
            Ledger(scratch, becomes=path).add({file: file for file in made})
        scratch.rename(path)
        return
    ledger = Ledger(path)
    ledger.require(moves)
    remove_from(path)
    ledger.add(moves)
    for target, file in moves.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _prune(folder: Path, top: Path) -> None:
    """Remove `folder` and those above it, below `top`, while they hold only ledgers."""
    while folder != top and folder.is_dir() and not folder.is_symlink():
        if not all(path.name.startswith(LEDGER) for path in folder.iterdir()):
            return
        shutil.rmtree(folder)
        folder = folder.parent
