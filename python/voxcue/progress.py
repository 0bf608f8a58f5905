"""The one progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(total: int, unit: str, title: str = "") -> Iterator[Callable[[int], object]]:
    """Yield what to call with each count that is done. Only a terminal shows it, until the end."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be running when workers are forked
    hidden = True if total < 2 else None
    with tqdm(desc=title, total=total, unit=f" {unit}", leave=False, disable=hidden) as bar:
        yield bar.update
