import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from voxcue import Pack, threads
from voxcue.root import recipe_root
from voxcue.threads import one_thread, thread_variables, usable_cores


@pytest.fixture(autouse=True)
def callers_pools(monkeypatch):
    """As in a program that has not sourced path.sh."""
    for name in (threads.OPENMP, *threads.BLAS, threads.TOKENIZERS):
        monkeypatch.delenv(name, raising=False)
    with threadpool_limits(3, "blas"):
        yield


def blas():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_api_works_on_one_thread_and_puts_the_callers_back(small_pack, monkeypatch):
    folder, clips = small_pack
    pack, seen, before = Pack.load(folder), [], blas()
    monkeypatch.setattr("voxcue.pack.pack.as_recordings", lambda *_: seen.append(blas()) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        pack.embed(clips)
    assert (seen, blas()) == ([{1}], before)


def test_overlapping_calls_put_them_back():
    entered, may_leave = Event(), Event()

    @one_thread()
    def other():
        entered.set()
        may_leave.wait(60)

    with ThreadPoolExecutor() as pool:
        with one_thread():
            later = pool.submit(other)
            entered.wait(60)
            assert blas() == {1}
        may_leave.set()
        later.result()
    assert blas() == {3}


def test_pytorch_is_narrowed_too():
    torch = pytest.importorskip("torch")
    with threadpool_limits(torch.get_num_threads() + 2, "openmp"):
        before = torch.get_num_threads()
        with one_thread():
            assert torch.get_num_threads() == 1
        assert torch.get_num_threads() == before > 1


@pytest.mark.parametrize("name", ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"])
def test_a_users_setting_wins(monkeypatch, name):
    monkeypatch.setenv(name, "3")
    with one_thread():
        assert blas() == {3}


def test_jobs_get_the_users_threads_only_while_there_are_cores(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 8)
    assert set(thread_variables(2).values()) == {"1"}
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert [thread_variables(jobs)["MKL_NUM_THREADS"] for jobs in (1, 4, 50)] == ["4", "2", "1"]


@pytest.mark.parametrize("limit", [None, "taskset", "SLURM_CPUS_ON_NODE", "NSLOTS"])
def test_python_and_the_scripts_count_the_cores_that_may_be_used(monkeypatch, request, limit):
    monkeypatch.setenv("OMP_NUM_THREADS", "99")
    if limit == "taskset":
        mask = os.sched_getaffinity(0)
        request.addfinalizer(lambda: os.sched_setaffinity(0, mask))
        os.sched_setaffinity(0, [min(mask)])
    elif limit:
        monkeypatch.setenv(limit, "1")
    assert int(subprocess.check_output([recipe_root() / "utils/cores.sh"])) == usable_cores()
    assert not limit or usable_cores() == 1
