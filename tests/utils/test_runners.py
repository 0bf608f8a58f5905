"""Both runners keep run.pl's contract. .ci/with_slurm.sh starts the Slurm that these tests use."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

UTILS = Path(__file__).parents[2] / "utils"
LOCAL, SLURM = UTILS / "run_local.sh", UTILS / "run_slurm.sh"
HOLD_64_MB = "import time; held = b'x' * 2**26; time.sleep(60)"

needs_slurm = pytest.mark.skipif("VOXCUE_TEST_SLURM" not in os.environ, reason="no test Slurm")
each_runner = pytest.mark.parametrize(
    "runner", [pytest.param(LOCAL, id="local"), pytest.param(SLURM, id="slurm", marks=needs_slurm)]
)


@pytest.fixture(autouse=True)
def in_awkward_folder(tmp_path, monkeypatch):
    folder = tmp_path / "é $x; JOB"
    folder.mkdir()
    monkeypatch.chdir(folder)


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def is_running(pid):
    state = run("ps", "-o", "stat=", "-p", pid).stdout.strip()
    return bool(state) and not state.startswith("Z")


@each_runner
def test_each_job_gets_its_number_and_its_log(runner):
    """Five jobs are more than the test Slurm allows in one array."""
    done = run(runner, "--mem", "1G", "N=3:7", "log/N/job.log", "echo", "N/N", ";", "touch", "a.N")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert sorted(path.name for path in Path().glob("a.*")) == [f"a.{n}" for n in range(3, 8)]
    for n in range(3, 8):
        assert f"\n{n}/{n}\n" in Path(f"log/{n}/job.log").read_text()
        assert [path.name for path in Path(f"log/{n}").iterdir()] == ["job.log"]


@each_runner
def test_words_with_spaces_are_quoted_and_others_are_syntax(runner):
    words = ["a  b | c", 'say "hi"', "", "it's so", "$((1+1))"]
    run(runner, "job.log", "printf", "'[%s]'", *words, "|", "tr", "a", "A", ">", "out")
    assert Path("out").read_text() == """[A  b | c][sAy "hi"][][it's so][2]"""


@each_runner
def test_a_failure_is_shown_by_its_log_and_the_other_jobs_finish(runner):
    Path("in.1").touch()
    Path("in.3").touch()
    done = run(runner, "JOB=1:3", "JOB.log", "cp", "in.JOB", "out.JOB")
    assert done.returncode == 1
    assert "1 of 3 jobs failed. The log 2.log" in done.stderr
    assert "No such file" in done.stderr
    assert Path("out.3").exists()


@each_runner
def test_a_job_killed_outright_has_failed(runner):
    done = run(runner, "JOB=1:3", "JOB.log", "((JOB!=1))", "||", "kill", "-9", "$PPID")
    assert done.returncode == 1
    assert "1 of 3 jobs failed. The log 1.log" in done.stderr


@each_runner
def test_no_more_jobs_run_at_once_than_allowed(runner):
    alone = ["mkdir", "busy", "&&", "sleep", "0.1", "&&", "rmdir", "busy"]
    limits = ["--max-jobs-run", "1", "--max-jobs-run", "3"]
    assert run(runner, *limits, "JOB=1:3", "JOB.log", *alone).returncode == 0


@each_runner
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_runner_ends_its_jobs(runner, stop):
    job = ["sleep", "100", "&", "echo", "$!", ">", "pid", "&&", "touch", "ready", ";", "wait"]
    with subprocess.Popen(
        [runner, "--max-jobs-run", "1", "JOB=1:2", "JOB.log", *job],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(Path("ready").exists)
        process.send_signal(stop)
        assert process.wait(60) == -stop
    wait_until(lambda: not is_running(Path("pid").read_text().strip()))
    assert not Path("2.log").exists()


def test_local_jobs_run_side_by_side():
    meet = "touch here.JOB; until [ -e here.1 -a -e here.2 ]; do sleep 0.01; done"
    done = run(
        LOCAL, "--max-jobs-run", "2", "JOB=1:2", "JOB.log", "timeout", "60", "sh", "-c", meet
    )
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["JOB=1:2", "one.log", "true"], "put JOB in its name"),
        (["JOB=0:2", "JOB.log", "true"], "count up from 1"),
        (["JOB=3:2", "JOB.log", "true"], "count up from 1"),
        (["--gpu", "yes", "a.log", "true"], "whole number"),
        (["--mem", "JOB=1:2", "JOB.log", "true"], "--mem needs a value"),
        (["a.log"], "give a log file and a command"),
    ],
)
def test_bad_arguments_are_refused(words, complaint):
    done = run(LOCAL, *words)
    assert done.returncode == 2
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("--partition=short JOB=1", "--partition=short"),
        ("--partition short --exclusive", "--partition=short --exclusive"),
        ("--use-new-switch --time 5 -pshort -A lab", "--use-new-switch --time=5 -pshort -A lab"),
        ("--mem=1.5G --gpu=2", "--gres=gpu:2 --mem=1536M"),
    ],
)
def test_sbatch_gets_options_in_all_their_forms(given, sent, monkeypatch):
    Path("sbatch").write_text('#!/bin/sh\necho "$*" >sent; exit 1')
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    assert "did not take the jobs for job.log" in run(SLURM, *given.split(), "job.log", "ls").stderr
    assert Path("sent").read_text().endswith(f" --cpus-per-task=1 {sent}\n")


def test_local_jobs_ignore_a_grids_options():
    options = ["-V", "-pe", "smp", "2", "-l", "gpu=1", "--partition=short", "--exclusive"]
    assert run(LOCAL, *options, "JOB=1:2", "JOB.log", "touch", "a.JOB").returncode == 0
    assert Path("a.2").exists()


@needs_slurm
def test_slurm_gets_the_requests_and_jobs_source_path_sh():
    Path("path.sh").write_text("export FROM_PATH_SH=yes\n")
    requests = ["--mem", "2G", "--gpu", "1", "--num-threads", "2"]
    requests += ["--partition=test", "--time", "5", "--no-requeue"]
    assert run(SLURM, *requests, "job.log", "env").returncode == 0
    seen = set(Path("job.log").read_text().splitlines())
    assert {"SLURM_MEM_PER_NODE=2048", "SLURM_GPUS_ON_NODE=1", "SLURM_CPUS_PER_TASK=2"} <= seen
    assert "FROM_PATH_SH=yes" in seen


@needs_slurm
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["job.log", "scancel", "$SLURM_JOB_ID", ";", "sleep", "60"], "ended in state CANCELLED"),
        (["--mem", "20M", "job.log", "python3", "-c", HOLD_64_MB], "memory limit"),
        (["--partition", "absent", "job.log", "true"], "sbatch did not take the jobs"),
    ],
)
def test_slurm_says_why_a_job_did_not_finish(words, cause):
    done = run(SLURM, *words)
    assert done.returncode != 0
    assert "job.log" in done.stderr
    assert cause in done.stderr
