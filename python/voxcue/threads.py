"""Jobs are the parallelism. A library's idle threads spin, so each gets one unless told otherwise.

Commands set OMP_NUM_THREADS before any library loads. The Python API shares its caller's process,
so it narrows the libraries' pools only while it works.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from threading import RLock
from types import FunctionType
from typing import Any

OPENMP = "OMP_NUM_THREADS"
BLAS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
TOKENIZERS = "RAYON_NUM_THREADS"
QUOTA = Path("/sys/fs/cgroup/cpu.max")
MOST_THREADS = 8

batch_cores = ContextVar("batch_cores", default=1)
"""Those that the batch in hand may use: more than one where there is no other batch to share."""

_blas_owner = RLock()
"""A BLAS's count is the whole process's. A second thread would put back the first one's limit."""


def usable_cores() -> int:
    """Within taskset's mask, a grid's allocation and a container's quota, as in utils/cores.sh."""
    limits = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()]
    limits += map(_number, ("SLURM_CPUS_ON_NODE", "NSLOTS"))
    with suppress(OSError, ValueError):  # there is no quota
        time, period = map(int, QUOTA.read_text(encoding="ascii").split())
        limits.append(-(-time // period))
    return min(filter(None, limits), default=1)


def thread_variables(jobs: int) -> dict[str, str]:
    """For each of several jobs: the user's settings, as far as there are cores for them all."""
    share = max(1, usable_cores() // jobs)
    wanted = {name: _number(name) or _number(OPENMP) or 1 for name in (OPENMP, *BLAS, TOKENIZERS)}
    return {name: str(min(count, share)) for name, count in wanted.items()}


def in_threads[T, R](function: Callable[[T], R], items: Iterable[T], count: int = 0) -> Iterator[R]:
    """In order, on `count` or `$nj` threads: for work in a library that is too brief for jobs."""
    if (count := min(count or _number("nj"), usable_cores(), MOST_THREADS)) < 2:
        yield from map(function, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(count) as pool:
        yield from pool.map(function, items)


def become_worker(jobs: int) -> None:
    """OpenMP's threads do not survive a fork, and a child that asked for them would hang."""
    os.environ.update(thread_variables(jobs))
    _libraries(len(sys.modules)).limit(limits={"blas": _number(BLAS[0]), "openmp": 1})


@contextmanager
def one_thread() -> Iterator[None]:
    """Of the libraries that are loaded by now. It may be nested, and entered by several threads."""
    with ExitStack() as limits:
        if not _number(OPENMP):
            if torch := sys.modules.get("torch"):
                torch.get_num_threads()  # its first use in a thread sets OpenMP anew
            libraries = _libraries(len(sys.modules))
            limits.enter_context(libraries.select(user_api="openmp").limit(limits=1))
            if not any(map(_number, BLAS)) and _blas_owner.acquire(blocking=False):
                limits.callback(_blas_owner.release)
                limits.enter_context(libraries.select(user_api="blas").limit(limits=1))
        yield


def on_one_thread[T](kind: type[T]) -> type[T]:
    """Put each of a class's public methods within `one_thread`."""
    for name, method in list(vars(kind).items()):
        if isinstance(method, FunctionType) and not name.startswith("_"):
            setattr(kind, name, one_thread()(method))
    return kind


@lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """Finding them takes milliseconds, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _number(variable: str) -> int:
    """0 if it is not set. OpenMP's may be a list, whose first is the one that counts."""
    found = re.match(r"\d+", os.environ.get(variable, ""))
    return int(found[0]) if found else 0
