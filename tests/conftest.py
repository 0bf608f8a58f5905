import os
import subprocess
from pathlib import Path

import pytest

from voxcue.root import recipe_root


@pytest.fixture(scope="session")
def tiny_work(tmp_path_factory):
    """A finished run of every system. VOXCUE_TEST_WORK names a folder that keeps it."""
    awkward = tmp_path_factory.mktemp("recipe") / "JOB é; $HOME"
    work = Path(os.environ.get("VOXCUE_TEST_WORK", awkward))
    command = [recipe_root() / "run.sh", "--conf", "conf/tiny.conf", "--work", work]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-3000:]
    return work


@pytest.fixture(params=["cpu", "torch-cpu"])
def any_device(request, monkeypatch):
    """Runs a test on NumPy, and again on the array library that a GPU would use."""
    if request.param != "cpu":
        pytest.importorskip("torch")
        pytest.importorskip("array_api_compat")
    monkeypatch.setenv("VOXCUE_DEVICE", request.param)
