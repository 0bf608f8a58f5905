"""The one exception that users see."""

from collections.abc import Collection
from itertools import islice


class VoxcueError(Exception):
    """A fault that the user can cure. The message names the file, the place and the cure."""


def examples(items: Collection[object], most: int = 3) -> str:
    """The first few items, for a message."""
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown + (", ..." if len(items) > most else "")


def nearest(wrong: object, right: Collection[object]) -> str:
    """The right value that a wrong one is likely a slip for, if any."""
    from difflib import get_close_matches

    names = {str(each).lower(): str(each) for each in right}
    return next((names[name] for name in get_close_matches(str(wrong).lower(), names, 1)), "")


def choices(wrong: object, right: Collection[object]) -> str:
    """For a message: the nearest right value, and all of them if they are few or none is near."""
    listed = f"choose from {examples(right, 80)}" if right else "there are none to choose from"
    if meant := nearest(wrong, right):
        return f'did you mean "{meant}"?' + (f" ({listed})" if 1 < len(right) < 8 else "")
    return listed
