"""What is already done.

A finished folder holds a stamp: a fingerprint of all that went into it, and the size and digest of
what came out. Fingerprints are made of their inputs' digests, so work is redone only where a
change really arrives.
"""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import xxhash

from voxcue.audio.recording import Recording
from voxcue.engine.behind import recording_state
from voxcue.errors import VoxcueError
from voxcue.files import remove, set_aside, write_text
from voxcue.ownership import STAMP as STAMP
from voxcue.ownership import Ledger, file_digest

SKIPPED_STAGE, BY_HAND = "VOXCUE_SKIPPED_STAGE", "VOXCUE_BY_HAND"


class OutOfDate(VoxcueError):
    """There is work to do where none may be done."""


def fingerprint(inputs: object) -> str:
    """Of anything that JSON can hold, where a `Path` stands for its contents."""

    def plain(item: object) -> object:
        if isinstance(item, Path):
            return digest(item)
        if isinstance(item, Recording):
            return recording_state(item)
        if isinstance(item, np.ndarray):
            return xxhash.xxh3_64_hexdigest(item.tobytes())
        raise TypeError(f"cannot fingerprint {type(item)}")

    return xxhash.xxh3_64_hexdigest(json.dumps(inputs, sort_keys=True, default=plain).encode())


def digest(path: Path) -> str:
    if path.is_dir():
        stamp = _whole_stamp(path)
        return str(stamp["digest"]) if stamp else _contents(path, _sizes(path))
    return file_digest(path) if path.exists() else "absent"


def is_done(folder: Path, inputs: str) -> bool:
    stamp = _whole_stamp(folder)
    return stamp is not None and stamp["inputs"] == inputs


def mark_done(folder: Path, inputs: str) -> None:
    if BY_HAND in os.environ:
        inputs = "unknown"  # the code may have been edited since the fingerprint was taken
    sizes = _sizes(folder)
    stamp = {"inputs": inputs, "digest": _contents(folder, sizes), "sizes": sizes}
    write_text(folder / STAMP, json.dumps(stamp))


def discard(folder: Path) -> None:
    """Remove an output that the settings no longer ask for, lest it pass for a current one."""
    mend(folder)
    remove(folder)


def mend(folder: Path) -> None:
    """Below exp/, a changed file counts as damaged: it makes way, so that a run can go on."""
    if folder.resolve().is_relative_to(Path("exp").resolve()):
        ledger = Ledger(folder)
        set_aside(folder, [path for path in ledger.listed() if not ledger.owns(path)])


def refuse_if_skipped(what: object) -> None:
    """run.sh walks the stages before --stage only to see that nothing in them is left to do."""
    if stage := os.environ.get(SKIPPED_STAGE):
        raise OutOfDate(
            f"{what} is missing, or its inputs, settings or code have changed: "
            f"run again with --stage {stage}"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process is making `folder`."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _whole_stamp(folder: Path) -> dict[str, object] | None:
    """Files are read only if one has been touched since the stamp."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stamp = json.loads((folder / STAMP).read_text(encoding="utf-8"))
        states = {name: (folder / name).stat() for name in stamp["sizes"]}
        finished = (folder / STAMP).stat().st_mtime_ns
        if {name: state.st_size for name, state in states.items()} == stamp["sizes"] and (
            all(state.st_mtime_ns <= finished for state in states.values())
            or _contents(folder, states) == stamp["digest"]
        ):
            return dict(stamp)
    return None


def _contents(folder: Path, names: Iterable[str]) -> str:
    return fingerprint({name: folder / name for name in names})


def _sizes(folder: Path) -> dict[str, int]:
    return {str(path.relative_to(folder)): path.stat().st_size for path in _files(folder)}


def _files(folder: Path) -> Iterator[Path]:
    """Logs hold times and are no result."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "log" or path.suffix == ".log":
            continue
        if path.is_dir():
            yield from _files(path)
        elif path.exists():
            yield path
