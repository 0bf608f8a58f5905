"""A mixture's E step on a processor, where ONNX Runtime is up to twice as fast as NumPy.

Its softmax makes fewer passes over the densities, and its products do not depend on the BLAS.
"""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from voxcue.arrays import Array
from voxcue.models.densities import NEGLIGIBLE

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

GRAPH = f"""
<ir_version: 9, opset_import: ["": 17]>
e_step (float[N, E] expanded, float[G, E] coefficients, float[N, W] terms) => (float[W, G] sums)
<float negligible = {{{NEGLIGIBLE}}}>
{{
    densities = Gemm<transB = 1>(expanded, coefficients)
    best = ReduceMax<axes = [1]>(densities)
    floor = Add(best, negligible)
    floored = Max(densities, floor)
    posteriors = Softmax(floored)
    sums = Gemm<transA = 1>(terms, posteriors)
}}
"""


def posterior_sums(coefficients: Array, expanded: Array, width: int) -> Array:
    """A row per Gaussian: the first `width` columns of the frames, summed by their posteriors."""
    terms = np.ascontiguousarray(expanded[:, :width])
    inputs = {"expanded": expanded, "coefficients": coefficients, "terms": terms}
    return _session().run(None, inputs)[0].T


@cache
def _session() -> InferenceSession:
    from voxcue.onnx_sessions import Rewrite, quickened  # slow to import, and only jobs need it

    return quickened(GRAPH.encode(), Rewrite("parsed", _parsed))


def _parsed(text: bytes) -> bytes:
    from onnx.parser import parse_model  # slow to import, and needed only until it is cached

    return parse_model(text.decode()).SerializeToString()
