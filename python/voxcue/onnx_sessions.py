"""Opening an ONNX file. Optimising its graph takes longer than a comparison, so that is cached."""

import fcntl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import xxhash

from voxcue.arrays import device
from voxcue.errors import VoxcueError
from voxcue.files import scratch_file
from voxcue.root import cache_folder

CPU, GPU = "CPUExecutionProvider", "CUDAExecutionProvider"
WORTH_CACHING = 1 << 20  # bytes


class Rewrite(NamedTuple):
    """Turns a model into one that is quicker on a processor."""

    name: str
    """Tells its results from others in the cache, so it must change whenever they do."""
    apply: Callable[[bytes], bytes]


AS_IT_IS = Rewrite("", bytes)


def open_session(path: Path, rewrite: Rewrite = AS_IT_IS) -> onnxruntime.InferenceSession:
    provider = GPU if device() == "cuda" else CPU
    if provider not in onnxruntime.get_available_providers():
        raise VoxcueError("onnxruntime has no GPU support: install onnxruntime-gpu in its place")
    content = path.read_bytes()  # so that it can name no other file
    try:
        if provider == CPU and len(content) >= WORTH_CACHING:
            return quickened(content, rewrite)
        return session_of(content, provider)
    except Exception as error:  # its errors have no narrower base
        raise VoxcueError(
            f"{path} is no ONNX model in one file ({' '.join(str(error).split())}): get it again"
        ) from None


def quickened(content: bytes, rewrite: Rewrite) -> onnxruntime.InferenceSession:
    with suppress(Exception):  # the cache may be read-only or full, and only saves time
        return _through_cache(content, rewrite)
    return session_of(rewrite.apply(content))


def session_of(
    model: bytes | Path, provider: str = CPU, optimise: bool = True, saved_as: Path | str = ""
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs are the parallelism
    options.log_severity_level = 4  # its errors come as exceptions too
    options.optimized_model_filepath = str(saved_as)
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, [provider])


def _through_cache(content: bytes, rewrite: Rewrite) -> onnxruntime.InferenceSession:
    """The graph suits one kind of processor, and a grid's machines share the cache."""
    key, processor = xxhash.xxh3_128(content), np.show_config("dicts")["SIMD Extensions"]
    key.update(f"{onnxruntime.__version__} {processor}{rewrite.name}".encode())
    cached = cache_folder() / "optimised" / f"{key.hexdigest()}.onnx"
    with suppress(Exception):  # it is absent or damaged
        return session_of(cached, optimise=False)
    cached.parent.mkdir(parents=True, exist_ok=True)
    with cached.with_name(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with suppress(Exception):  # another job may have got there first
            return session_of(cached, optimise=False)
        with scratch_file(cached) as scratch:
            return session_of(rewrite.apply(content), saved_as=scratch)
