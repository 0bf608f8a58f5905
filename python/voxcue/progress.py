"""The one progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(total: int, unit: str, title: str = "") -> Iterator[Callable[[int], object]]:
    """Yield what to call with each count that is done. Only a terminal shows it, until the end."""
    if total < 2 or not (sys.stderr and sys.stderr.isatty()):
        yield lambda done: None
        return
    from tqdm import tqdm  # slow to import

    tqdm.monitor_interval = 0  # its thread would be running when workers are forked
    with tqdm(desc=title, total=total, unit=f" {unit}", leave=False) as bar:
        yield bar.update
