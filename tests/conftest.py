import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soxr

from voxcue.audio.frames import Speech
from voxcue.root import recipe_root
from voxcue.text import espeak

os.environ["HF_HUB_OFFLINE"] = "1"  # tests of downloads start a server of their own


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A process keeps a file's tests, and all that need the finished run, to share fixtures."""
    for item in items:
        group = "tiny_work" if "tiny_work" in item.fixturenames else item.nodeid.split("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def tiny_work(tmp_path_factory):
    """A finished run of every system. VOXCUE_TEST_WORK names a folder that keeps it."""
    awkward = tmp_path_factory.mktemp("recipe") / "JOB é; $HOME"
    work = Path(os.environ.get("VOXCUE_TEST_WORK", awkward))
    command = [recipe_root() / "run.sh", "--conf", "conf/tiny.conf", "--nj", "1", "--work", work]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-3000:]
    return work


@pytest.fixture(scope="session")
def speech():
    """Four seconds of synthetic speech at 8 kHz, with a little silence at each end."""
    text = "Seven boats left the harbour before dawn, and only two of them came home."
    (samples,) = espeak.synthesize([text], "language en\n")
    samples = soxr.resample(samples, espeak.RATE, 8000)
    samples = np.pad(samples * (0.05 / samples.std()), 2400).astype(np.float32)
    samples = samples[: len(samples) // 80 * 80]
    return samples + np.random.default_rng(0).normal(0, 2e-4, len(samples)).astype(np.float32)


@pytest.fixture
def all_is_speech(monkeypatch):
    """For tests of what follows the speech detector, whose audio is made-up noise."""

    def everything(samples, least=0):
        frames = np.full(len(samples) // 80, samples.any())
        return Speech(frames, frames)

    monkeypatch.setattr("voxcue.audio.speech.find_speech", everything)


@pytest.fixture
def mock_gpu(monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("array_api_compat")
    from mock_gpu import MockGpu

    monkeypatch.setenv("VOXCUE_DEVICE", "cuda")
    with MockGpu() as gpu:
        yield
    assert gpu.used


@pytest.fixture(params=["cpu", "mock_gpu"])
def any_device(request, monkeypatch):
    """Runs a test on NumPy, and again on a stand-in for a GPU."""
    monkeypatch.setenv("VOXCUE_DEVICE", "cpu")
    if request.param != "cpu":
        request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def small_pack(tmp_path_factory):
    """The folder of the stored pack of format 1, and three clips. Tests must not change them."""
    folder = tmp_path_factory.mktemp("small")
    shutil.unpack_archive(Path(__file__).parent / "pack/format-1.zip", folder)
    return folder / "model", sorted(folder.glob("*.flac"))
