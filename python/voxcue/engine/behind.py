"""The files behind a recording or an scp. A change in them is a change in the input."""

import glob
import os
import re
import shlex
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.data_dirs import locate

_PLACE = re.compile(r"(.+?)(:\d+)?(\[[\d:,]*\])?")
"""An archive, with an offset and a range as Kaldi writes them."""


def archives_behind(path: Path) -> list[Path]:
    if path.suffix.lower() != ".scp" or not path.is_file():
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    places = (place.strip() for line in lines for place in line.split(maxsplit=1)[1:])
    names = {found[1] for place in places if (found := _PLACE.fullmatch(place))}
    return [locate(name, path.resolve().parent) for name in sorted(names)]


def recording_state(recording: Recording) -> object:
    """Files are known by size and time, since reading a whole corpus takes as long as a run."""
    names = list(_named_in(recording.source)) if recording.is_command else [recording.source]
    for label in recording.labels.values():  # such as the entries of feats.scp and vad.scp
        if label.startswith("/") and (found := _PLACE.fullmatch(label)) and found[2]:
            names.append(found[1])
    states = []
    for name in names:
        with suppress(OSError, ValueError):
            status = os.stat(name)  # noqa: PTH116  # this runs for every recording of every stream
            if stat.S_ISREG(status.st_mode):
                states.append((status.st_size, status.st_mtime_ns))
    where = (recording.source, recording.track, recording.start, recording.end, recording.effect)
    return recording.id, where, dict(recording.labels), states


def _named_in(command: str) -> Iterator[str]:
    """Every word that may name a file, here or in a folder that the command enters."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    folder, previous = "", ""
    with suppress(ValueError):
        for word in lexer:
            for name in dict.fromkeys((word, re.sub(r"^[-\w,]+[=:]", "", word))):
                path = os.path.join(folder, os.path.expanduser(os.path.expandvars(name)))  # noqa: PTH111, PTH118
                yield path
                if "*" in name or "?" in name:
                    yield from sorted(glob.glob(path))  # noqa: PTH207
            if previous == "cd":
                folder = path
            elif previous == "-c" and " " in word:  # a shell inside the shell
                yield from _named_in(word)
            previous = word
