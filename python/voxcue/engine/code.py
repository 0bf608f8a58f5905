"""Finds the code behind a Python call or a shell command, and gives its digest."""

import dataclasses
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FunctionType, MethodType

from voxcue.audio.recording import Recording
from voxcue.engine.sources import BOOKKEEPING, Name, is_library, source_digest

_SCRIPT = re.compile(r"[\w./-]+\.(?:sh|py|pl)\b")
_STEP = re.compile(r"\bvoxcue step ([\w-]+)")
_COMMENT = re.compile(r"^\s*(#.*)?\n|[ \t]+# [^'\"`\n]*$", re.MULTILINE)


def code_of(*things: object) -> str:
    """Of functions, classes and objects, with all that they hold and call."""
    return source_digest(set(_names(things, {})))


def code_of_command(words: Sequence[str]) -> object:
    """Of the scripts that a command names, those that they name, and the steps that they call."""
    texts: dict[Path, str] = {}
    line = " ".join(words)
    waiting = [Path(shutil.which(words[0]) or words[0])]
    waiting += [Path(name) for name in (*_SCRIPT.findall(line), *filter(_is_script, words))]
    while waiting:
        path = waiting.pop()
        if path.is_file() and path.resolve() not in texts:
            text = _COMMENT.sub("", path.read_text(encoding="utf-8", errors="replace"))
            texts[path.resolve()] = text
            for name in _SCRIPT.findall(text) if "\0" not in text else ():
                waiting += [Path(name), path.parent / Path(name).name]
    steps = {name for text in (line, *texts.values()) for name in _STEP.findall(text)}
    modules = [(f"voxcue.steps.{name.replace('-', '_')}", "") for name in steps]
    return sorted(texts.values()), source_digest(modules)


def _is_script(word: str) -> bool:
    return word.endswith((".sh", ".py", ".pl"))


def _names(thing: object, seen: dict[int, object]) -> Iterator[Name]:
    if isinstance(thing, str | int | float | Path | Recording) or id(thing) in seen:
        return
    seen[id(thing)] = thing
    kind = thing if isinstance(thing, type | FunctionType) else type(thing)
    if BOOKKEEPING.match(kind.__module__):
        return
    if kind is thing or dataclasses.is_dataclass(thing) or not is_library(kind.__module__):
        yield kind.__module__, kind.__qualname__.partition(".")[0].replace("<lambda>", "")
    for each in _held(thing):
        yield from _names(each, seen)


def _held(thing: object) -> Iterator[object]:
    if isinstance(thing, partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, MethodType):
        yield thing.__self__
    elif isinstance(thing, FunctionType):
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # a variable that is set later
                yield cell.cell_contents
    elif isinstance(thing, Mapping):
        yield from thing.values()
    elif isinstance(thing, list | tuple):
        yield from thing
    elif dataclasses.is_dataclass(thing) and not isinstance(thing, type):
        names = (field.name for field in dataclasses.fields(thing))
        yield from (getattr(thing, name) for name in names if not name.startswith("_"))
