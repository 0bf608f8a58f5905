"""Finding Kaldi without path.sh, as after a plain pip install."""

import shutil
import subprocess
import sys

import pytest

from voxcue.root import recipe_root

CALL = """
from voxcue.kaldi.programs import kaldi_scratch
with kaldi_scratch() as kaldi:
    print(kaldi.run("compute-mfcc-feats"), end="")
"""
# It stands in for the download from conda-forge.
FETCH = """
import pathlib, sys
program = pathlib.Path(sys.argv[2], "bin/compute-mfcc-feats")
program.parent.mkdir(parents=True)
program.write_text("#!/bin/sh\\necho fetched >&2")
program.chmod(0o755)
"""


@pytest.fixture
def call(tmp_path):
    package = tmp_path / "site packages/voxcue"
    shutil.copytree(recipe_root() / "python/voxcue", package)
    shutil.copytree(recipe_root() / "utils", package / "egs/utils")
    for name in ("path.sh", "cmd.sh", "pyproject.toml"):
        shutil.copy(recipe_root() / name, package / "egs")

    def run(fetch=FETCH, **variables):
        (package / "egs/utils/install_conda_package.py").write_text(fetch)
        environment = {"HOME": str(tmp_path), "PYTHONPATH": str(package.parent), **variables}
        command = [sys.executable, "-c", CALL]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def make_program(folder, says):
    folder.mkdir(parents=True)
    (folder / "compute-mfcc-feats").write_text(f"#!/bin/sh\necho {says} >&2")
    (folder / "compute-mfcc-feats").chmod(0o755)


def test_a_missing_or_half_installed_kaldi_is_set_up_once(call, tmp_path):
    assert "could not be set up" in call("raise SystemExit('no network')").stderr
    make_program(tmp_path / ".cache/voxcue/kaldi/bin", "half")
    first, second = call(), call()
    assert (first.stdout, second.stdout, second.stderr) == ("fetched\n", "fetched\n", "")
    assert first.stderr == f"Installing Kaldi from conda-forge in {tmp_path}/.cache/voxcue/kaldi\n"


def test_a_users_own_kaldi_comes_first(call, tmp_path):
    make_program(tmp_path / "own/src/featbin", "root")
    make_program(tmp_path / "bin", "path")
    assert call(PATH=f"{tmp_path}/bin").stdout == "path\n"
    assert call(PATH=f"{tmp_path}/bin", KALDI_ROOT=f"{tmp_path}/own").stdout == "root\n"
    assert not (tmp_path / ".cache").exists()
