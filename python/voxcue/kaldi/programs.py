"""Calling Kaldi's programs.

They run in a scratch folder and see only plain relative names, since Kaldi reads `|`, `,` and `:`
in a path as syntax, and no shell is involved.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Table, Value, read_table, write_table
from voxcue.root import recipe_root
from voxcue.threads import OPENMP

Options = Mapping[str, float | bool]
"""Numbers and switches only: Kaldi may run a string as a command, and packs come from anyone."""


class KaldiError(VoxcueError):
    """A program failed, and this is its own message."""


def flags(options: Options) -> list[str]:
    for name, value in options.items():
        if not re.fullmatch(r"[a-z0-9.-]+", name) or not isinstance(value, int | float):
            raise VoxcueError(f"Kaldi option {name}={value}: give a number, true or false")
    return [f"--{name}={str(value).lower()}" for name, value in options.items()]


@cache
def _search_path() -> str:
    """path.sh alone knows where Kaldi may be."""
    path = os.environ.get("PATH", "") + os.pathsep + os.defpath
    environment = os.environ | {"PATH": path.lstrip(os.pathsep), "VOXCUE_PYTHON": sys.executable}
    command = ["bash", str(recipe_root() / "utils/find_kaldi.sh")]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise VoxcueError("Kaldi is needed, and could not be set up for the reason above")
    return os.fsdecode(done.stdout)


def _find(program: str) -> str:
    if not (found := shutil.which(program, path=_search_path())):
        raise VoxcueError(f"your Kaldi lacks {program}: build all of it, or set KALDI_ROOT")
    return str(Path(found).absolute())


@dataclass(frozen=True)
class Kaldi:
    """A scratch folder with Kaldi's programs running in it."""

    folder: Path

    def write(self, name: str, table: Table) -> str:
        """Store a table, and return its Kaldi specifier."""
        write_table(self.folder / name, table)
        return f"ark:{name}"

    def link(self, path: Path, name: str | None = None) -> str:
        """Make a model file visible, and return its name there."""
        link = self.folder / (name or path.name)
        link.unlink(missing_ok=True)
        link.symlink_to(path.resolve())
        return link.name

    def read(self, name: str) -> dict[str, Value]:
        return read_table(self.folder / name)

    def run(self, program: str, *arguments: str, may_find_nothing: bool = False) -> str:
        """Run a program and return its log.

        Most exit with 1 when no utterance succeeded. `may_find_nothing` allows that, as for words
        that do not fit their audio, unless the program met an error on the way.
        """
        done = subprocess.run(
            [_find(program), *arguments],
            cwd=self.folder,
            env={OPENMP: "1", **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        log = done.stderr.decode(errors="replace")
        if done.returncode != 0:
            errors = re.findall(r"^(?:ERROR|ASSERT).*", log, re.MULTILINE)
            if errors or not (may_find_nothing and done.returncode == 1):
                causes = [*errors, *re.findall(r"^WARNING.*", log, re.MULTILINE), log[-500:]]
                raise KaldiError(f"{program} failed: {causes[0]}")
        if "VOXCUE_JOB" in os.environ:
            sys.stderr.write(log)
        return log

    def filter(self, program: str, table: Table, *arguments: str) -> dict[str, Value]:
        """Pass a table through a program whose last two arguments are its input and its output.

        A recording that is too short for one frame is left out.
        """
        if not table:
            return {}
        self.run(program, *arguments, self.write("in.ark", table), "ark:out.ark")
        found = self.read("out.ark").items()
        return {key: value for key, value in found if getattr(value, "shape", ()) != (0, 0)}


@contextmanager
def kaldi_scratch() -> Iterator[Kaldi]:
    with TemporaryDirectory(prefix="voxcue.") as folder:
        yield Kaldi(Path(folder))
