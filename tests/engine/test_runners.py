"""What is asked of a grid, with a runner that behaves as Kaldi's queue.pl: it passes only PATH."""

import os
import subprocess
from pathlib import Path

import pytest

from voxcue.engine.jobs import Jobs
from voxcue.engine.runners import runner_words
from voxcue.errors import VoxcueError
from voxcue.root import recipe_root

QUEUE = """#!/bin/bash
echo "$*" >>asked
exec env -i PATH="$PATH" bash -c '. ./path.sh; exec run_local.sh "$@"' - "$@"
"""


@pytest.fixture
def setup(tmp_path, monkeypatch):
    """A Kaldi recipe's folder."""
    folder = tmp_path / "my setup"
    for name, text in {"utils/queue.pl": QUEUE, "conf/queue.conf": "", "path.sh": ""}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "utils/queue.pl").chmod(0o755)
    monkeypatch.delenv("KALDI_ROOT", raising=False)
    return folder


@pytest.mark.parametrize(
    ("options", "added"),
    [
        ("--partition gpu --gpu 0", "--mem 4G --gpu 1"),
        ("--mem 9G", "--gpu 1"),
        ("--mem-per-cpu=9G --gres=gpu:a100:1", ""),
        ("-l arch=*64*,ram_free=9G -l gpu=1", ""),
        ("--gpu 2", "--mem 4G"),
    ],
)
def test_only_what_the_user_has_not_asked_for_is_added(options, added):
    assert runner_words(f"env {options}", "4G", gpu=True) == f"env {options} {added}".split()


@pytest.mark.parametrize("command", ["queue.pl", "utils/queue.pl --config conf/queue.conf"])
def test_a_setups_runner_is_found_with_its_config(setup, command):
    expected = [f"{setup}/utils/queue.pl", "--config", f"{setup}/conf/queue.conf", "--mem", "4G"]
    assert runner_words(command, "4G", folders=[Path(), setup]) == expected


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("slurm.pl", "slurm.pl is neither on PATH nor"),
        ("queue.pl --config conf/absent.conf", "there is no conf/absent.conf"),
        ("path.sh", "chmod"),
        ("queue.pl 'a", "no job runner's command"),
    ],
)
def test_a_runner_that_cannot_work_is_refused(setup, command, complaint):
    with pytest.raises(VoxcueError, match=complaint):
        runner_words(command, "4G", folders=[setup])


def test_jobs_get_the_users_variables_but_no_secret(setup, monkeypatch):
    passed = {"HF_HOME": "/a b/$JOB's", "HF_HUB_OFFLINE": "1", "VOXCUE_SPEAKER_MODEL": "/m.onnx"}
    secret = {"HF_TOKEN": "hf_secret", "HF_ENDPOINT": "https://me:hf_secret@hub.invalid"}
    for name, value in (passed | secret | {"train_cmd": "queue.pl", "nj": "1"}).items():
        monkeypatch.setenv(name, value)
    seen = Jobs(setup).map("look", os.getenv, [[name] for name in passed | secret])
    assert not any(b"hf_secret" in p.read_bytes() for p in setup.rglob("*") if p.is_file())
    assert list(seen) == [*passed.values(), None, None]


def test_gpu_jobs_have_their_own_runner_and_number(setup, monkeypatch):
    (setup / "utils/queue.pl").write_text('#!/bin/sh\necho "$*" >asked; exit 1')
    own = {"train_cmd": "queue.pl -q all", "nj": "3", "cuda_cmd": "queue.pl -q g", "cuda_nj": "2"}
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    for accelerated, queue, rest in [(False, "all", "JOB=1:3"), (True, "g", "--gpu 1 JOB=1:2")]:
        with pytest.raises(VoxcueError, match="a job failed"):
            Jobs(setup, "cuda", "7G").map("some", abs, [[-1]] * 5, accelerated)
        start = f"-q {queue} --config {setup}/conf/queue.conf --mem 7G {rest} "
        assert (setup / "asked").read_text().startswith(start)


@pytest.mark.parametrize(("given", "asked"), [("", "--mem 7G"), ("--mem 9G", "--mem 9G")])
def test_kaldis_jobs_ask_for_memory_too(setup, given, asked):
    (setup / "conf/queue.conf").unlink()
    (setup / ".voxcue").touch()
    (setup / "settings.json").write_text('{"job_memory": "7G"}')
    script = f'dir=exp; . "{recipe_root()}/steps/gmm_jobs.sh"; one_job a echo "b  c" \\> out'
    environment = os.environ | {"train_cmd": f"queue.pl {given}"}
    subprocess.run(["bash", "-euc", script], cwd=setup, env=environment, check=True)
    assert (setup / "asked").read_text().startswith(f"{asked} exp/log/a.log ")
    assert (setup / "out").read_text() == "b  c\n"
