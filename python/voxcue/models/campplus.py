"""CAM++ rebuilt from an ONNX export, to run on bytes.

Speech is judged by means over time, in which the rounding of single values cancels. So their
ranges are generous, and can be taken from made-up speech. Their margins were chosen on dev: wider
ones round more coarsely, and make any two telephone recordings a little more alike.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper

from voxcue.arrays import Array
from voxcue.models.integer_graph import ONE, Code, Coded, Convolution, IntegerGraph
from voxcue.onnx_graphs import arrays_of

BLOCKS = (12, 24, 16)
"""Dense layers."""
CONV, NORM = "Conv", "BatchNormalization"
SEGMENT = 100
"""Frames, over which a dense layer's mask takes its context."""
LOUDEST = 20
"""The furthest that a band's log energy lies from its mean."""
STAGGER = np.array([-3, 3, -1, 1]) / 8
"""Steps, by which copies of a value are moved so that their rounding errors cancel."""
ROWS = 10
"""What the front leaves of the 80 bands."""
SIGNED = 1.25
"""The step of a residual branch, which has both signs, in steps of the sum."""
LOWEST, HIGHEST = -4, 10
"""Standard deviations, for the channels that the dense layers share."""

Probe = Callable[[bytes, list[str]], list[Array]]
"""Runs a model on some speech, and gives the outputs with these names."""


class Norm(NamedTuple):
    gain: Array
    shift: Array
    mean: Array
    spread: Array


def in_bytes(model: onnx.ModelProto, probe: Probe) -> onnx.ModelProto:
    """For one recording at a time. The statistics pooling and what follows stay as they are."""
    if [node.op_type for node in _layers(model)][: len(_kinds())] != _kinds():
        raise ValueError("its layers are not those of CAM++")
    rebuilder, last = _Rebuilder(model, probe), _layers(model)[len(_kinds()) - 1]
    frames = rebuilder.trunk(rebuilder.front(model.graph.input[0].name))
    channels = rebuilder.graph.add("Transpose", frames, perm=[0, 2, 1])
    return rebuilder.graph.spliced(model, channels, last.output[0])


def _layers(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    return [node for node in model.graph.node if node.op_type in (CONV, NORM)]


def _kinds() -> list[str]:
    """Of the layers up to the pooling. An export folds each other batch norm into a convolution."""
    blocks = ([NORM, CONV, CONV, CONV, CONV] * count + [NORM, CONV] for count in BLOCKS)
    return [CONV] * 13 + [kind for block in blocks for kind in block]


class _Rebuilder:
    """Takes the export's layers in their order."""

    def __init__(self, model: onnx.ModelProto, probe: Probe) -> None:
        self.graph, self._layers = IntegerGraph(), deque(_layers(model))
        self._arrays = arrays_of(model)
        self._next = {name: n.output[0] for n in reversed(model.graph.node) for name in n.input}
        self._means, self._peaks = _statistics(model, probe)

    def front(self, features: str) -> Coded:
        """The residual network over bands and frames, whose output it gives as frames."""
        add, step = self.graph.add, np.float32(LOUDEST / 128)
        # The fast kernel needs four channels. They are copies, with a share of the weights each.
        bands = add("Unsqueeze", add("Transpose", features, perm=[0, 2, 1]), np.array([3]))
        copies = add("Add", bands, step * STAGGER)
        copies = add("QuantizeLinear", copies, step, np.uint8(128))
        image = Coded(copies, Code(np.full(4, step), 128), np.zeros(4))
        first, output = self._convolution()
        shares = first.weights.repeat(4, axis=1) / 4
        shares[..., 0, 0] += np.outer(np.abs(shares).max(axis=(1, 2, 3)) / 63, STAGGER)
        image = self._rectified(image, first._replace(weights=shares), output)
        image = self._rectified(self._stage(self._stage(image)), *self._convolution())
        frames = add(
            "Reshape", add("Transpose", image.name, perm=[0, 2, 3, 1]), np.array([0, 0, -1])
        )
        return Coded(frames, Code(image.code.step.repeat(ROWS)), image.mean.repeat(ROWS))

    def _stage(self, image: Coded) -> Coded:
        """Two residual blocks, the first with a convolution in its shortcut."""
        outputs = [self._next[self._next[self._layers[n].output[0]]] for n in (1, 4)]
        code = Code(_front_ranges(np.maximum(*(self._peaks[name] for name in outputs))) / 255)
        signed = Code(SIGNED * code.step, 128)

        def linear(source: Coded) -> tuple[str, Code]:
            return self.graph.convolve(source, self._convolution()[0], signed), signed

        for output in outputs:
            branch = linear(self._rectified(image, *self._convolution()))
            shortcut = linear(image) if output == outputs[0] else image[:2]
            image = Coded(self.graph.sum(branch, shortcut, code), code, self._means[output])
        return image

    def trunk(self, frames: Coded) -> str:
        """The dense blocks, as floats before their last rectifier."""
        layer, norm = self._convolution()[0], self._norm()
        code = Code((norm.mean + HIGHEST * norm.spread) / 255, 0, np.zeros(len(norm.mean)))
        shared = self.graph.convolve(frames, layer, code)
        context, floats = self._context(shared), ""
        for count in BLOCKS:
            if floats:
                code = self._shared_code(0)
                shared = self.graph.rounded(self.graph.add("Mul", floats, 1 / code.step), code)
            for _ in range(count):
                shared, code = self._dense(shared, code, *context)
            floats = self.graph.project(self._normalised(shared, code), self._convolution()[0])
        return floats

    def _context(self, frames: str) -> tuple[str, str]:
        """Weights for each segment's mean plus that of all frames; and each frame's segment."""
        add, one, zero = self.graph.add, np.int64(1), np.int64(0)
        count = add("Gather", add("Shape", frames), one)
        segment = add("Div", add("Range", zero, count, one), np.int64(SEGMENT))
        segments = add("Range", zero, add("Add", add("Gather", segment, -one), one), one)
        is_in = add("Equal", add("Unsqueeze", segments, np.array([1])), segment)
        is_in = add("Cast", is_in, to=onnx.TensorProto.FLOAT)
        own = add("Div", is_in, add("ReduceSum", is_in, np.array([1])))
        share = add("Reciprocal", add("Cast", count, to=onnx.TensorProto.FLOAT))
        return add("Add", own, share), segment

    def _dense(self, shared: str, code: Code, weights: str, segment: str) -> tuple[str, Code]:
        """The shared channels with this layer's added. Its mask is made once for each segment."""
        add = self.graph.add
        hidden = self._rectified(self._normalised(shared, code), *self._convolution())
        layer, output = self._convolution()
        local = Code(_dense_ranges(self._peaks[output]) / 127, 128)
        values = self.graph.convolve(hidden, layer, local)
        values = add("DequantizeLinear", values, ONE, np.uint8(local.zero))

        floats = add("Cast", add("Flatten", hidden.name, axis=2), to=onnx.TensorProto.FLOAT)
        mask = add("MatMul", weights, floats)
        for scale, activation in ((hidden.code.step, "Relu"), (1, "Sigmoid")):
            layer, _ = self._convolution()
            mask = add(activation, add("Gemm", mask, (scale * layer.weights[..., 0]).T, layer.bias))

        own = self._shared_code(len(code.step))
        mask = add("Gather", add("Mul", mask, local.step / own.step), segment)
        added = self.graph.rounded(add("Mul", values, mask), own)
        code = Code(np.append(code.step, own.step), 0, np.append(code.offset, own.offset))
        return add("Concat", shared, added, axis=2), code

    def _shared_code(self, first: int) -> Code:
        """By what the next batch norm has learnt of the channels from this one on."""
        mean, spread = (each[first:] for each in self._norm()[2:])
        return Code(spread * (HIGHEST - LOWEST) / 255, 0, mean + LOWEST * spread)

    def _normalised(self, shared: str, code: Code) -> Coded:
        """A batch norm and a rectifier only bound the bytes, and change what they stand for."""
        norm, output = self._norm(), self._layers.popleft().output[0]
        step, offset = norm.gain * code.step, norm.gain * code.offset + norm.shift
        bound = np.rint(-offset / step).clip(0, 255)
        bounded = self.graph.add("Max", shared, np.where(step > 0, bound, 0).astype(np.uint8))
        if (step < 0).any():
            bounded = self.graph.add(
                "Min", bounded, np.where(step < 0, bound, 255).astype(np.uint8)
            )
        # The bound is rounded, which moves the values that are at it: about this share of them.
        centre = (norm.gain * norm.mean + norm.shift) / np.abs(norm.gain * norm.spread)
        offset = offset - (offset + step * bound) * (1 - np.tanh(0.85 * centre)) / 2
        return Coded(bounded, Code(step, 0, offset), self._means[self._next[output]])

    def _rectified(self, source: Coded, layer: Convolution, output: str) -> Coded:
        ranges = _front_ranges if layer.weights.ndim == 4 else _dense_ranges
        code = Code(ranges(self._peaks[output := self._next[output]]) / 255)
        return Coded(self.graph.convolve(source, layer, code), code, self._means[output])

    def _convolution(self) -> tuple[Convolution, str]:
        node = self._layers.popleft()
        weights, *bias = (self._arrays[name] for name in node.input[1:])
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        bias = bias or [np.zeros(len(weights))]
        return Convolution(weights, bias[0], attributes), node.output[0]

    def _norm(self) -> Norm:
        """The next layer, which is left in its place."""
        scale, bias, mean, variance = (self._arrays[name] for name in self._layers[0].input[1:])
        spread = np.sqrt(variance + helper.get_node_attr_value(self._layers[0], "epsilon"))
        return Norm(scale / spread, bias - mean * scale / spread, mean, spread)


def _front_ranges(peaks: Array) -> Array:
    """A channel that made-up speech leaves quiet may be as loud as the others in real speech."""
    return 0.7 * (peaks + np.median(peaks))


def _dense_ranges(peaks: Array) -> Array:
    """These channels answer to particular voices, so made-up speech says less of them."""
    return 1.35 * (peaks + peaks.max())


def _statistics(model: onnx.ModelProto, probe: Probe) -> tuple[dict[str, Array], dict[str, Array]]:
    """Each channel's mean and its greatest size, after each convolution and rectifier."""
    probed = onnx.ModelProto()
    probed.CopyFrom(model)
    names = [node.output[0] for node in model.graph.node if node.op_type in (CONV, "Relu")]
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    means, peaks = {}, {}
    for name, values in zip(names, probe(probed.SerializeToString(), names), strict=True):
        others = 0, *range(2, values.ndim)
        means[name], peaks[name] = values.mean(axis=others), np.abs(values).max(axis=others)
    return means, peaks
