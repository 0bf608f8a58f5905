"""Opening an ONNX file. Optimising its graph takes longer than a comparison, so that is cached."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
import xxhash

from voxcue.arrays import device
from voxcue.errors import VoxcueError
from voxcue.files import scratch_file
from voxcue.root import cache_folder

CPU, GPU = "CPUExecutionProvider", "CUDAExecutionProvider"
WORTH_CACHING = 1 << 20  # bytes


def open_session(path: Path) -> onnxruntime.InferenceSession:
    provider = GPU if device() == "cuda" else CPU
    if provider not in onnxruntime.get_available_providers():
        raise VoxcueError("onnxruntime has no GPU support: install onnxruntime-gpu in its place")
    content = path.read_bytes()  # so that it can name no other file
    if provider == CPU and len(content) >= WORTH_CACHING:
        with suppress(Exception):  # the cache may be read-only or damaged, and only saves time
            return _through_cache(content)
    try:
        return onnxruntime.InferenceSession(content, _options(), [provider])
    except Exception as error:  # its errors have no narrower base
        raise VoxcueError(
            f"{path} is no ONNX model in one file ({' '.join(str(error).split())}): get it again"
        ) from None


def _through_cache(content: bytes) -> onnxruntime.InferenceSession:
    """The graph suits one kind of processor, and a grid's machines share the cache."""
    key, options = xxhash.xxh3_128(content), _options()
    key.update(f"{onnxruntime.__version__} {np.show_config('dicts')['SIMD Extensions']}".encode())
    cached = cache_folder() / "optimised" / f"{key.hexdigest()}.onnx"
    if cached.exists():
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(cached, options, [CPU])
    cached.parent.mkdir(parents=True, exist_ok=True)
    with scratch_file(cached) as scratch:
        options.optimized_model_filepath = str(scratch)
        return onnxruntime.InferenceSession(content, options, [CPU])


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs are the parallelism
    options.log_severity_level = 4  # its errors come as exceptions too
    return options
