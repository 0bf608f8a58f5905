"""Writing ONNX nodes, as a model of their own or in place of another's first ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from voxcue.arrays import Array

CONTRIB = "com.microsoft"
"""The domain of onnxruntime's own operators."""


@dataclass
class Graph:
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: dict[tuple[object, ...], onnx.TensorProto] = field(default_factory=dict)

    def add(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        """Gives the name of the new node's output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Array | np.generic) -> str:
        """Each is kept once, since loading takes time for each."""
        array = np.asarray(value, np.float32 if value.dtype.kind == "f" else None)
        tensor = numpy_helper.from_array(array, f"constant{len(self.constants)}")
        return self.constants.setdefault((array.dtype, array.shape, tensor.raw_data), tensor).name

    def model(self, source: str, result: str) -> bytes:
        """From one array of floats to another."""
        first, last = (
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)]
            for name in (source, result)
        )
        graph = helper.make_graph(self.nodes, "graph", first, last, [*self.constants.values()])
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()

    def spliced(self, model: onnx.ModelProto, own: str, replaced: str) -> onnx.ModelProto:
        """The model with `own` for its value `replaced`, less what only that was made from."""
        old, rest = model.graph, [helper.make_node("Identity", [own], [replaced])]
        needed = {output.name for output in old.output}
        for node in reversed(old.node):
            if replaced not in node.output and needed.intersection(node.output):
                needed.update(node.input)
                rest.insert(1, node)
        constants = [*self.constants.values(), *(c for c in old.initializer if c.name in needed)]
        graph = helper.make_graph(self.nodes + rest, old.name, old.input, old.output, constants)
        opsets = [*model.opset_import, helper.make_opsetid(CONTRIB, 1)]
        new = helper.make_model(graph, ir_version=model.ir_version, opset_imports=opsets)
        new.metadata_props.extend(model.metadata_props)
        return new


def arrays_of(model: onnx.ModelProto) -> dict[str, Array]:
    return {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
