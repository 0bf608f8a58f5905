"""What is already done.

A finished folder holds a stamp: a fingerprint of all that went into it, and the size and digest of
what came out. Fingerprints are made of their inputs' digests, so work is redone only where a
change really arrives.
"""

import fcntl
import json
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import xxhash

from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError
from voxcue.files import write_text
from voxcue.root import recipe_root

STAMP = ".stamp"


@cache
def release() -> str:
    """The code's own digest. Developers pin VOXCUE_RELEASE to keep outputs across edits."""
    if pinned := os.environ.get("VOXCUE_RELEASE"):
        return pinned
    scripts = [path for name in ("steps", "local") for path in (recipe_root() / name).rglob("*.sh")]
    sources = sorted(Path(__file__).parents[1].rglob("*.py")) + sorted(scripts)
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sources))


def fingerprint(inputs: object) -> str:
    """Of anything that JSON can hold, where a `Path` stands for its contents."""

    def plain(item: object) -> object:
        if isinstance(item, Path):
            return digest(item)
        if isinstance(item, Recording):
            return _describe(item)
        if isinstance(item, np.ndarray):
            return xxhash.xxh3_64_hexdigest(item.tobytes())
        raise TypeError(f"cannot fingerprint {type(item)}")

    text = json.dumps([release(), inputs], sort_keys=True, default=plain)
    return xxhash.xxh3_64_hexdigest(text.encode())


def digest(path: Path) -> str:
    if path.is_dir():
        if stamp := _whole_stamp(path):
            return str(stamp["digest"])
        contents = [(child.name, digest(child)) for child in _outputs(path)]
        return xxhash.xxh3_64_hexdigest(json.dumps(contents).encode())
    if not path.exists():
        return "absent"
    hasher = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            hasher.update(block)
    return hasher.hexdigest()


def is_done(folder: Path, inputs: str) -> bool:
    stamp = _whole_stamp(folder)
    return stamp is not None and stamp["inputs"] == inputs


def mark_done(folder: Path, inputs: str) -> None:
    (folder / STAMP).unlink(missing_ok=True)
    sizes = {str(path.relative_to(folder)): path.stat().st_size for path in _files(folder)}
    stamp = {"inputs": inputs, "digest": digest(folder), "sizes": sizes}
    write_text(folder / STAMP, json.dumps(stamp))


def discard(folder: Path) -> None:
    """Remove an output that the settings no longer ask for, lest it pass for a current one."""
    if (folder / STAMP).exists():
        shutil.rmtree(folder)


def refuse_if_skipped(what: object) -> None:
    """run.sh walks the stages before --stage only to see that nothing in them is left to do."""
    if stage := os.environ.get("VOXCUE_SKIPPED_STAGE"):
        raise VoxcueError(
            f"{what} is missing, or its inputs, settings or release have changed: "
            f"run again with --stage {stage}"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process is making `folder`."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _whole_stamp(folder: Path) -> dict[str, object] | None:
    with suppress(OSError, ValueError):
        stamp = json.loads((folder / STAMP).read_text(encoding="utf-8"))
        if all((folder / name).stat().st_size == size for name, size in stamp["sizes"].items()):
            return dict(stamp)
    return None


def _outputs(folder: Path) -> list[Path]:
    """Logs hold times and are no result."""
    return sorted(
        path
        for path in folder.iterdir()
        if not (path.name.startswith(".") or path.name == "log" or path.suffix == ".log")
    )


def _files(folder: Path) -> Iterator[Path]:
    for path in _outputs(folder):
        if path.is_dir():
            yield from _files(path)
        elif path.exists():
            yield path


def _describe(recording: Recording) -> object:
    """Audio is known by size and time, since reading a whole corpus would take as long as a run."""
    files = [recording.source]
    if recording.is_command:
        with suppress(ValueError):
            files = [word for word in shlex.split(recording.source) if "/" in word]
    states = []
    for name in files:
        with suppress(OSError):
            status = Path(name).stat()
            states.append((status.st_size, status.st_mtime_ns))
    where = (recording.source, recording.track, recording.start, recording.end, recording.effect)
    return recording.id, where, dict(recording.labels), states
