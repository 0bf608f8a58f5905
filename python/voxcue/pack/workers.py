"""Processes that each keep one function, and so load its models once."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from voxcue.arrays import device
from voxcue.engine.parts import allow_parts_in, part_folders
from voxcue.threads import become_worker

_function: list[Callable[[Any], Any]] = []


def can_fork() -> bool:
    """CUDA does not work in the fork of a process that has started it."""
    return device() == "cpu"


def in_workers[T, R](function: Callable[[T], R], items: Sequence[T], jobs: int) -> Iterator[R]:
    """In order. A fork starts at once, and needs no `__main__` guard in the caller's script."""
    import multiprocessing  # here, since one job starts quicker without it
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _adopt, (function, jobs, part_folders()))
    try:
        yield from pool.map(_call, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(function: Callable[[Any], Any], jobs: int, parts: Sequence[Path]) -> None:
    become_worker(jobs)
    allow_parts_in(parts)
    _function.append(function)


def _call(item: object) -> Any:
    return _function[0](item)
