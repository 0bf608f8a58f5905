"""The one exception that users see."""

from collections.abc import Collection
from itertools import islice


class VoxcueError(Exception):
    """A fault that the user can cure. The message names the file, the place and the cure."""


def examples(items: Collection[object], most: int = 3) -> str:
    """The first few items, for a message."""
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown + (", ..." if len(items) > most else "")
