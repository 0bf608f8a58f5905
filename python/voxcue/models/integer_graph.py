"""Writing an ONNX graph whose convolutions work on bytes, with the channels last."""

from typing import Any, NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.onnx_graphs import CONTRIB, Graph

ONE = np.float32(1)


class Code(NamedTuple):
    """A byte stands for `offset + step * (byte - zero)`, with a step and an offset by channel.

    Convolutions pad with `zero`, and a result that is out of range is clipped.
    """

    step: Array
    zero: int = 0
    offset: Array = np.zeros(())


class Coded(NamedTuple):
    name: str
    code: Code
    mean: Array
    """Of each channel's values, roughly."""


class Convolution(NamedTuple):
    weights: Array
    """Outputs x inputs x the kernel's shape."""
    bias: Array
    attributes: dict[str, Any]


class IntegerGraph(Graph):
    def convolve(self, source: Coded, layer: Convolution, code: Code) -> str:
        weights, steps, bias = _rounded(source, layer)
        return self.add(
            "QLinearConv",
            *(source.name, ONE, np.uint8(source.code.zero)),
            *(weights, steps / code.step, np.int8(0)),
            *(ONE, np.uint8(code.zero)),
            np.rint((bias - code.offset) / steps).astype(np.int32),
            domain=CONTRIB,
            channels_last=1,
            **layer.attributes,
        )

    def project(self, source: Coded, layer: Convolution) -> str:
        """A convolution of one frame, to floats. A second term holds what the first rounds off."""
        terms, zero = [], np.uint8(source.code.zero)
        for is_last in (False, True):
            weights, steps, bias = _rounded(source, layer)
            inputs = source.name, weights[..., 0].T, ONE, steps, zero, np.int8(0)
            offset = [bias] if is_last else []
            terms.append(self.add("MatMulIntegerToFloat", *inputs, *offset, domain=CONTRIB))
            done = weights[..., 0] * steps[:, None] / source.code.step
            left_out = done @ np.broadcast_to(source.code.offset, len(done.T))
            layer = Convolution(layer.weights - done[..., None], layer.bias + left_out, {})
        return self.add("Add", *terms)

    def rounded(self, in_steps: str, code: Code) -> str:
        """The bytes of floats that are given in the code's steps."""
        return self.add("QuantizeLinear", self.add("Sub", in_steps, code.offset / code.step), ONE)

    def sum(self, first: tuple[str, Code], second: tuple[str, Code], code: Code) -> str:
        """Of codes whose steps are in proportion."""
        terms = [
            each
            for name, own in (first, second)
            for each in (name, np.mean(own.step / code.step), np.uint8(own.zero))
        ]
        return self.add("QLinearAdd", *terms, ONE, np.uint8(code.zero), domain=CONTRIB)


def _rounded(source: Coded, layer: Convolution) -> tuple[Array, Array, Array]:
    """Signed bytes, each output's step, and a bias that makes up for the rounding on average."""
    step, offset = source.code.step, source.code.offset
    exact = layer.weights.reshape(*layer.weights.shape[:2], -1).astype(float)
    scaled = exact * step[:, None]
    # Without VNNI, x86 adds the products of two neighbouring channels in 16 bits, and clips them.
    pairs = scaled[:, ::2] + scaled[:, 1::2]
    steps = np.abs(np.hstack([scaled, pairs])).max(axis=(1, 2)).clip(1e-12) / 126
    # Neighbouring taps see much the same value, so each takes over the error of the one before.
    totals = np.rint(np.cumsum(scaled / steps[:, None, None], axis=2))
    weights = np.diff(totals, prepend=0)
    got = steps * (totals[..., -1] @ ((source.mean - offset) / step))
    bias = layer.bias + exact.sum(axis=2) @ source.mean - got
    return weights.reshape(layer.weights.shape).astype(np.int8), steps, bias
