"""Where the heavy numerics run, and how trained arrays are stored.

Code that calls `namespace` on what `to_device` returns runs on NumPy or PyTorch from one source.
"""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from voxcue.errors import VoxcueError
from voxcue.extras import require_extra

Array = NDArray[Any]
Arrays = Mapping[str, Array]
DeviceArray = Any  # a NumPy array or a PyTorch tensor

Device = Literal["cpu", "cuda", "torch-cpu"]
DEVICES = get_args(Device)
EXACT = "VOXCUE_EXACT_MODEL"


def device() -> str:
    return os.environ.get("VOXCUE_DEVICE", "cpu")


def wants_exact() -> bool:
    """Whether pretrained models must keep all 32 bits on a processor."""
    return os.environ.get(EXACT, "0") not in ("", "0")


def use_device(name: str) -> None:
    """For this process and its children."""
    if name not in DEVICES:
        raise VoxcueError(f"device '{name}': choose one of {', '.join(DEVICES)}")
    if name != "cpu":
        require_extra("gpu", "torch", "array_api_compat")
    if name == "cuda" and (cure := _why_no_gpu()):
        raise VoxcueError(f"a GPU was asked for, but {cure}, or use the device 'cpu'")
    os.environ["VOXCUE_DEVICE"] = name


def _why_no_gpu() -> str:
    """With the cure. PyTorch gives its reason only as a warning."""
    import torch

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return ""
    reason, cuda = " ".join(str(each.message) for each in warned), torch.version.cuda
    if not cuda:
        return f"PyTorch finds none, as {torch.__version__} is built without CUDA: install another"
    if "too old" in reason:
        return (
            f"the NVIDIA driver is too old for this PyTorch, which needs CUDA {cuda}: update the "
            "driver, install a PyTorch built for the CUDA that nvidia-smi shows"
        )
    return f"PyTorch finds none{f' ({reason})' if reason else ''}: see what nvidia-smi says"


def to_device(array: Array) -> DeviceArray:
    if device() == "cpu":
        return array
    import torch

    return torch.tensor(array, device=device().removeprefix("torch-"))


def to_numpy(array: DeviceArray) -> Array:
    return np.asarray(array if isinstance(array, np.ndarray | np.generic) else array.cpu())


def namespace(array: DeviceArray) -> ModuleType:
    """The array API's functions for `array`."""
    if isinstance(array, np.ndarray):
        return np
    from array_api_compat import array_namespace

    library: ModuleType = array_namespace(array)
    return library


def save_arrays(folder: Path, arrays: Arrays) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def load_arrays(folder: Path) -> dict[str, Array]:
    """Map a folder's arrays into memory, so that only what is used gets read."""
    paths = sorted(folder.glob("[!.]*.npy"))
    mapped = {p.stem: np.asarray(np.load(p, mmap_mode="r", allow_pickle=False)) for p in paths}
    # 16-bit numbers are only for storing.
    return {
        name: a.astype(np.float32) if a.dtype == np.float16 else a for name, a in mapped.items()
    }
