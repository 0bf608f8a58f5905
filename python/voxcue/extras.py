"""Optional dependencies."""

from importlib.util import find_spec

from voxcue.errors import VoxcueError


def require_extra(extra: str, *modules: str) -> None:
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise VoxcueError(
            f"{missing[0]} is not installed: in voxcue's checkout, "
            f"run utils/setup.sh {extra} or pip install '.[{extra}]'"
        )
