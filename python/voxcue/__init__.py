"""Who is talking, whether they are native, how proficient, and in what language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from voxcue.errors import VoxcueError
    from voxcue.evaluation.costs import Costs
    from voxcue.evaluation.scoring import evaluate
    from voxcue.pack.inputs import as_recording
    from voxcue.pack.pack import Comparison, Pack, Speaker

__version__ = "0.1.0"
__all__ = ["Comparison", "Costs", "Pack", "Speaker", "VoxcueError", "as_recording", "evaluate"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `voxcue --help` need not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'voxcue' has no attribute '{name}'")
    home = "evaluation.scoring" if name in ("Costs", "evaluate") else "pack.pack"
    return getattr(import_module(f"voxcue.{home}"), name)
