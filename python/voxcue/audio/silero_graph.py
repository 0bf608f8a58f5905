"""Silero's network with matrix products for its convolutions.

They span four frames or fewer, so onnxruntime would spend most of its time in starting them.
"""

import numpy as np
import onnx

from voxcue.arrays import Array
from voxcue.onnx_graphs import Graph, arrays_of

FRAMES, WINDOW, SHIFT = 4, 256, 128
STRIDES = (1, 2, 2, 1)


def with_products(content: bytes) -> bytes:
    model, graph = onnx.load_from_string(content), Graph()
    arrays, add = arrays_of(model), graph.add
    padded = add("Pad", "input", np.array([0, 0, 0, SHIFT // 2]), mode="reflect")
    starts = SHIFT * np.arange(FRAMES)[:, None]
    windows = [add("Slice", padded, start, start + WINDOW, np.array([1])) for start in starts]
    rows = add("Reshape", add("Concat", *windows, axis=1), np.array([-1, WINDOW]))
    real, imaginary = np.split(arrays["stft.forward_basis_buffer"][:, 0], 2)
    parts = [add("MatMul", rows, basis.T) for basis in (real, imaginary)]
    sizes = add("Sqrt", add("Add", *(add("Mul", part, part) for part in parts)))
    values, frames = add("Reshape", sizes, np.array([-1, FRAMES * len(real)])), FRAMES
    for layer, stride in enumerate(STRIDES):
        weights, bias = (arrays[f"encoder.{layer}.{name}"] for name in ("weight", "bias"))
        matrix, frames = _as_matrix(weights, frames, stride), -(-frames // stride)
        values = add("Relu", add("Gemm", values, matrix, np.tile(bias, frames)))
    (lstm,) = (node for node in model.graph.node if node.op_type == "LSTM")
    steps = add("Unsqueeze", values, np.array([1]))
    return graph.spliced(model, steps, lstm.input[0]).SerializeToString()


def _as_matrix(weights: Array, frames: int, stride: int) -> Array:
    """A padded convolution of three taps, between rows that hold one frame after another."""
    taps = (np.eye(frames, k=1 - tap)[:, ::stride] for tap in range(3))
    return np.sum([np.kron(tap, weights[..., n].T) for n, tap in enumerate(taps)], axis=0)
