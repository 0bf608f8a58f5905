"""Who is talking, whether they are native, how proficient, and in what language."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voxcue.combination.fusion import Fusion
    from voxcue.combination.score_files import apply_fusion, train_fusion
    from voxcue.corpus.intake import read_data
    from voxcue.errors import VoxcueError
    from voxcue.evaluation.costs import Costs
    from voxcue.evaluation.scoring import evaluate
    from voxcue.pack.comparison import Comparison
    from voxcue.pack.inputs import as_recording
    from voxcue.pack.pack import Pack, Speaker
    from voxcue.speakers.identification import Identification
    from voxcue.speakers.store import SpeakerStore

# Or else onnxruntime reports to its maker over the network, from the moment that it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Costs",
    "Fusion",
    "Identification",
    "Pack",
    "Speaker",
    "SpeakerStore",
    "VoxcueError",
    "apply_fusion",
    "as_recording",
    "evaluate",
    "read_data",
    "train_fusion",
]
_HOMES = {
    "read_data": "corpus.intake",
    **dict.fromkeys(["Identification", "SpeakerStore"], "speakers.store"),
    **dict.fromkeys(["Costs", "evaluate"], "evaluation.scoring"),
    **dict.fromkeys(["Fusion", "apply_fusion", "train_fusion"], "combination.score_files"),
}


def __getattr__(name: str) -> object:
    """Imported on first use, so that `voxcue --help` need not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'voxcue' has no attribute '{name}'")
    return getattr(import_module(f"voxcue.{_HOMES.get(name, 'pack.pack')}"), name)
