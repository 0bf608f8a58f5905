"""Text files as people save them: with or without a byte-order mark, CRLF or blank lines."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from voxcue.errors import VoxcueError

MOST_PROBLEMS_SHOWN = 5


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise not_utf8(path) from None


def not_utf8(path: Path) -> VoxcueError:
    return VoxcueError(f"{path} is not UTF-8 text: save it as UTF-8")


def numbered_fields(path: Path, most_splits: int = -1) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that is not blank."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if fields := line.strip().split(maxsplit=most_splits):
                yield number, fields


def read_keyed(path: Path, problems: list[str]) -> dict[str, str]:
    """Lines of `key rest`, as in utt2spk or wav.scp."""
    entries: dict[str, str] = {}
    for number, (key, *rest) in numbered_fields(path, 1):
        if entries.setdefault(key, "".join(rest)) != "".join(rest):
            problems.append(f"{path}:{number}: {key} is listed twice: remove one of its lines")
    return entries


def refuse(problems: Sequence[str]) -> None:
    """Raise the first few problems, if there are any."""
    if problems:
        unshown = len(problems) - MOST_PROBLEMS_SHOWN
        more = [f"... and {unshown} more"] if unshown > 0 else []
        raise VoxcueError("\n".join([*problems[:MOST_PROBLEMS_SHOWN], *more]))
