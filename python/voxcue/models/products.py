"""Products with a matrix that is used many times, laid out once for the processor's kernels."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

Product = Callable[[Tensor], Tensor]

LARGEST_WEIGHT = 64
"""AVX2 adds each two products of bytes in 16 bits, which larger weights would overflow."""
TINY = 1e-20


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


def integer_product(weight: Tensor, bias: Tensor | None, rows: int) -> Product:
    """As `product` on a processor without 16-bit arithmetic, where bytes are twice as fast.

    Each row of x and of W has a step of its own, so a row's result is the same in any company.
    """
    from voxcue.onnx_graphs import CONTRIB, Graph
    from voxcue.onnx_sessions import session_of

    steps = weight.abs().amax(dim=1).clamp(min=TINY) / LARGEST_WEIGHT
    codes = (weight / steps[:, None]).round_().to(torch.int8).T.numpy()
    graph, one, middle = Graph(), np.float32(1), np.uint8(128)
    peak = graph.add(
        "Max", graph.add("ReduceMax", graph.add("Abs", "x"), axes=[1]), np.float32(TINY)
    )
    step = graph.add("Div", peak, np.float32(127))
    x = graph.add("QuantizeLinear", graph.add("Div", "x", step), one, middle)
    y = graph.add("MatMulIntegerToFloat", x, codes, one, steps.numpy(), middle, domain=CONTRIB)
    y = graph.add("Mul", y, step)
    session = session_of(graph.model("x", y if bias is None else graph.add("Add", y, bias.numpy())))
    return lambda x: torch.from_numpy(session.run(None, {"x": x.numpy()})[0])


@cache
def _has_onednn() -> bool:
    names = ("_reorder_linear_weight", "_linear_pointwise")
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and all(hasattr(torch.ops.mkldnn, name) for name in names)
