"""The work behind setup.sh. It runs before anything is installed: only the standard library,
and the modules of voxcue that need no more.

Each part of the cache gets its receipt last. A part without one was broken off, and is made anew.
"""

import argparse
import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from voxcue.engine.conf_files import plain, read_conf
from voxcue.errors import VoxcueError

ROOT = Path(os.environ["VOXCUE_ROOT"])
CACHE = Path(os.environ["VOXCUE_CACHE"])
ENVIRONMENT = CACHE / "python"
KALDI = CACHE / "kaldi"
KALDI_RELEASE = "kaldi ==5.5.1172 cpu*"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--conf", default="")
    parser.add_argument("extras", nargs="*")
    args = parser.parse_args()
    wanted = requirements(args.extras + (extras_in(Path(args.conf)) if args.conf else []))

    if is_own_python():
        python = Path(sys.executable)
        check_packages(wanted)
    else:
        python = ENVIRONMENT / "bin" / "python"
        install_packages(python, wanted)
    if (ROOT / "python").is_dir():  # a wheel has it already
        fetch_speech_detector(python)
    if not has_own_kaldi():
        install_kaldi(python)


def extras_in(conf: Path) -> list[str]:
    extras = plain(read_conf(conf, ROOT / "conf")).get("extras", [])
    if not isinstance(extras, list):
        raise VoxcueError(f'{conf}: extras must be a list, as in extras = ["neural"]')
    return [str(extra) for extra in extras]


def requirements(extras: list[str]) -> dict[str, str]:
    """By package name."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines, groups = project["dependencies"], project["optional-dependencies"]
    for extra in extras:
        if extra not in groups:
            raise VoxcueError(f"no extra is named '{extra}': choose from {', '.join(groups)}")
        lines += groups[extra]
    return by_name(lines)


def by_name(lines: list[str]) -> dict[str, str]:
    return {re.split(r"[^\w.-]", line)[0]: line for line in lines}


def is_own_python() -> bool:
    if not (ROOT / "python").is_dir():
        return True
    return bool(os.environ.get("VOXCUE_PYTHON")) and Path(sys.prefix) != ENVIRONMENT


def check_packages(wanted: dict[str, str]) -> None:
    """The user's own environment is never changed."""
    missing = [
        line
        for name, line in wanted.items()
        if not any(metadata.distributions(name=name)) and not has_gpu_build(name, sys.path)
    ]
    if missing:
        cure = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        raise VoxcueError(f"some packages are missing. Install them with: {cure}")


def has_gpu_build(name: str, folders: list[str]) -> bool:
    """onnxruntime-gpu has onnxruntime's files, so installing that would spoil it."""
    return any(metadata.distributions(name=f"{name}-gpu", path=folders))


def install_packages(python: Path, wanted: dict[str, str]) -> None:
    # Packages serve one version of Python, so an upgrade of it must not find this receipt.
    receipt = ENVIRONMENT / f"receipt-3.{sys.version_info.minor}.txt"
    if python.exists() and wanted.items() <= by_name(read_receipt(receipt)).items():
        return
    with locked() as lock:
        present = by_name(read_receipt(receipt)) if python.exists() else {}
        missing = [name for name in wanted if present.get(name) != wanted[name]]
        if not missing:
            return
        print(f"Installing {', '.join(missing)} in {ENVIRONMENT}", file=sys.stderr)
        receipt.unlink(missing_ok=True)
        base_python = os.path.realpath(sys.executable)  # not the link that is about to be cleared
        if not present and run([base_python, "-m", "venv", "--clear", str(ENVIRONMENT)], lock):
            raise VoxcueError("Python could not make an environment, for the reason above")
        pip = [str(python), "-m", "pip", "install", "--quiet", "--no-cache-dir", "--no-compile"]
        folders = [str(path) for path in ENVIRONMENT.glob("lib/*/site-packages")]
        lines = [line for name, line in wanted.items() if not has_gpu_build(name, folders)]
        # On an old Linux, an older wheel is better than a newer release that needs a compiler.
        status = run([*pip, "--disable-pip-version-check", "--prefer-binary", *lines], lock)
        if status == 0:
            write_receipt(receipt, list((present | wanted).values()))
            return
        if status > 0:  # pip gave up in good order, as without a network: what was there is whole
            write_receipt(receipt, list(present.values()))
        raise VoxcueError("pip failed, for the reason above. Cure it and run the same command")


def fetch_speech_detector(python: Path) -> None:
    script = ROOT / "python/voxcue/audio/silero_file.py"
    if subprocess.run([python, "-P", script], check=False).returncode:
        raise VoxcueError("the speech detector was not installed. Try again")


def has_own_kaldi() -> bool:
    """path.sh has put every Kaldi that it knows of on PATH."""
    program = shutil.which("compute-mfcc-feats")
    found = Path(program).parent.resolve() if program else None
    own_root = os.environ.get("KALDI_ROOT")
    if own_root and not (found and found.is_relative_to(Path(own_root).resolve())):
        raise VoxcueError(f"KALDI_ROOT={own_root} has no compiled programs: build it, or unset it")
    return found is not None and found != (KALDI / "bin").resolve()


def install_kaldi(python: Path) -> None:
    receipt = KALDI / "receipt.txt"
    if read_receipt(receipt) == [KALDI_RELEASE]:
        return
    with locked() as lock:
        if read_receipt(receipt) == [KALDI_RELEASE]:
            return
        print(f"Installing Kaldi from conda-forge in {KALDI}", file=sys.stderr)
        receipt.unlink(missing_ok=True)
        shutil.rmtree(KALDI, ignore_errors=True)
        fetch = ROOT / "utils" / "install_conda_package.py"
        if run([str(python), str(fetch), KALDI_RELEASE, str(KALDI)], lock) != 0:
            raise VoxcueError("Kaldi was not installed. Try again, or set KALDI_ROOT to your own")
        write_receipt(receipt, [KALDI_RELEASE])


def read_receipt(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8").splitlines()
    except FileNotFoundError:
        return []


def write_receipt(path: Path, lines: list[str]) -> None:
    scratch = path.with_suffix(".partial")
    scratch.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    scratch.replace(path)


@contextmanager
def locked() -> Iterator[int]:
    """Wait for any other set-up of this cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "setup.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()


def run(command: list[str], lock: int) -> int:
    """The child holds the lock too, in case it outlives this process."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, env=environment, pass_fds=[lock], check=False).returncode


if __name__ == "__main__":
    try:
        main()
    except (VoxcueError, OSError) as error:
        sys.exit(f"setup.sh: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
