"""A job runner's command, as in `$train_cmd`, and the variables that its jobs need."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from voxcue.errors import VoxcueError

# In the words of Kaldi's runners, of sbatch and of qsub.
ASKS_FOR_MEMORY = re.compile(r" --mem\b|[ ,]((mem|ram)_free|[hs]_vmem|mem)=")
ASKS_FOR_GPU = re.compile(r" --gpu[ =][1-9]| --gpus\b|[ ,=]gpu[:=]| --gres[ =]gpu\b")
CONFIGS = {"queue.pl": "conf/queue.conf", "slurm.pl": "conf/slurm.conf", "pbs.pl": "conf/pbs.conf"}
"""What Kaldi's runners read by themselves, from the folder that they start in."""

PASSED_ON = re.compile(
    r"(HF|HUGGINGFACE|TRANSFORMERS)_\w+|VOXCUE_(CACHE|PYTHON|\w+_MODEL)"
    r"|KALDI_ROOT|XDG_CACHE_HOME|LD_LIBRARY_PATH|PYTHONPATH"
)
SECRET_NAME = re.compile(r"(?<!IMPLICIT_)TOKEN(?!S?_PATH$)|SECRET|PASSWORD|KEY")
PASSWORD_IN_ADDRESS = re.compile(r"://[^/]*@")


def runner_words(
    command: str, memory: str, gpu: bool = False, folders: Sequence[Path] = (Path(),)
) -> list[str]:
    """With the requests that the user has not made. Files that it names may be in `folders`."""
    try:
        first, *rest = shlex.split(command)
    except ValueError:
        raise VoxcueError(f"'{command}' is no job runner's command: see cmd.sh") from None
    words = [_program(first, folders), *rest]
    if Path(first).name == "retry.pl" and rest:
        words[1] = _program(rest[0], folders)
    words, line = _with_config(words, folders), " ".join(["", *rest])
    if not ASKS_FOR_MEMORY.search(line):
        words += ["--mem", memory]
    if gpu and not ASKS_FOR_GPU.search(line):
        words += ["--gpu", "1"]
    return words


def exports() -> str:
    """As lines of bash, since grids pass on no variable but PATH. Secrets are not among them."""
    return "".join(
        f"export {name}={shlex.quote(value)}\n"
        for name, value in sorted(os.environ.items())
        if PASSED_ON.fullmatch(name)
        and not (SECRET_NAME.search(name) or PASSWORD_IN_ADDRESS.search(value))
    )


def _program(name: str, folders: Sequence[Path]) -> str:
    if "/" not in name and shutil.which(name):
        return name
    if kaldi := os.environ.get("KALDI_ROOT"):
        folders = [*folders, Path(kaldi, "egs/wsj/s5")]
    homes = [folder.absolute() / sub for folder in folders for sub in ("", "utils")]
    for path in (home / Path(name).expanduser() for home in homes):
        if path.is_file():
            if not os.access(path, os.X_OK):
                raise VoxcueError(f"the job runner {path} cannot be run: use chmod +x on it")
            return str(path)
    raise VoxcueError(
        f"the job runner {name} is neither on PATH nor in a Kaldi setup's utils/: "
        "give its whole path in --cmd, or choose another in cmd.sh"
    )


def _with_config(words: list[str], folders: Sequence[Path]) -> list[str]:
    """Jobs start in the work folder, where the setup's conf/ is not to be seen."""

    def found(name: str) -> list[str]:
        paths = (folder.absolute() / Path(name).expanduser() for folder in folders)
        return [str(path) for path in paths if path.is_file()][:1]

    if not (usual := [CONFIGS[Path(w).name] for w in words[:2] if Path(w).name in CONFIGS]):
        return words
    if "--config" not in words[:-1]:
        return [*words, "--config", *path] if (path := found(usual[0])) else words
    place = words.index("--config") + 1
    if not (path := found(words[place])):
        raise VoxcueError(f"there is no {words[place]}, the job runner's --config: give its path")
    return [*words[:place], *path, *words[place + 1 :]]
