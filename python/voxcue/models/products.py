"""Products with a matrix that is used many times, laid out once for the processor's kernels."""

from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

Product = Callable[[Tensor], Tensor]


def product(weight: Tensor, bias: Tensor | None, rows: int) -> Product:
    """x -> x W' + b, quickest for an x of about that many rows.

    `linear` lays W out anew at each call, which is up to half of the work when x has few rows.
    On x86 this calls oneDNN instead, by the operators that PyTorch's compiler emits for it.
    They are private, so a PyTorch without them gets `linear`.
    """
    if weight.device.type != "cpu" or not _has_onednn():
        return partial(functional.linear, weight=weight, bias=bias)
    laid_out = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: linear(x, laid_out, bias, "none", [], "")


@cache
def _has_onednn() -> bool:
    names = ("_reorder_linear_weight", "_linear_pointwise")
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and all(hasattr(torch.ops.mkldnn, name) for name in names)
