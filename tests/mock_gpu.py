"""A stand-in for CUDA. Its tensors are on the CPU, but it refuses what CUDA refuses of them."""

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

INDEXING = ("__getitem__", "__setitem__")
MAY_MIX = ("copy_", "__set__", "_has_compatible_shallow_copy_type", "_parse_to")


def on_gpu(thing):
    """The storage bears the mark, so that views and parameters keep it."""
    return isinstance(thing, torch.Tensor) and hasattr(thing.untyped_storage(), "on_gpu")


def on_cpu(thing):
    """CUDA takes a tensor of one number from anywhere."""
    return isinstance(thing, torch.Tensor | np.ndarray) and thing.ndim > 0 and not on_gpu(thing)


def is_device(thing):
    return isinstance(thing, str | torch.device) and str(thing).startswith(("cpu", "cuda"))


def placed(result, gpu):
    for tensor in tree_leaves(result) if gpu else ():
        if isinstance(tensor, torch.Tensor):
            tensor.untyped_storage().on_gpu = True
    return result


class MockGpu(TorchFunctionMode):
    used = False

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        inputs = tree_leaves([args, kwargs])
        gpu = any(map(on_gpu, inputs))
        self.used |= gpu
        if gpu and function == torch.Tensor.device.__get__:
            return torch.device("cuda")
        if gpu and name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name in (*MAY_MIX, "device"):
            return function(*args, **kwargs)
        if (target := self._target(name, args, kwargs)) is not None:
            args = ["cpu" if is_device(each) else each for each in args]
            kwargs = {key: "cpu" if is_device(each) else each for key, each in kwargs.items()}
            result = function(*args, **kwargs)
            return placed(result if on_gpu(result) == target else result.clone(), target)
        operands = [args[0], *args[2:]] if name in INDEXING else inputs
        if gpu and any(map(on_cpu, operands)):
            raise RuntimeError(f"{name} expected all tensors to be on the same device")
        return placed(function(*args, **kwargs), gpu)

    @staticmethod
    def _target(name, args, kwargs):
        """Whether a call that chooses a device chooses the GPU."""
        if name in ("cpu", "cuda"):
            return name == "cuda"
        for each in (kwargs.get("device"), *(args[1:] if name in ("to", "type_as") else ())):
            if is_device(each) or isinstance(each, torch.Tensor):
                return on_gpu(each) or (is_device(each) and str(each) != "cpu")
        return None
