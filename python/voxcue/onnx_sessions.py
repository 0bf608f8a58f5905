"""Opening an ONNX file. Optimising its graph takes longer than a comparison, so that is cached."""

import fcntl
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import xxhash

from voxcue.arrays import device
from voxcue.errors import VoxcueError
from voxcue.files import scratch_file
from voxcue.ownership import file_digest
from voxcue.root import cache_folder

CPU, GPU = "CPUExecutionProvider", "CUDAExecutionProvider"
WORTH_CACHING = 1 << 20  # bytes

log = logging.getLogger(__name__)


class Rewrite(NamedTuple):
    """Turns a model into one that is quicker on a processor."""

    name: str
    """Tells its results from others in the cache, so it must change whenever they do."""
    apply: Callable[[bytes], bytes]


AS_IT_IS = Rewrite("", bytes)


def open_session(path: Path, rewrite: Rewrite = AS_IT_IS) -> onnxruntime.InferenceSession:
    provider = GPU if device() == "cuda" and _has_gpu_support() else CPU
    try:
        if provider == CPU and path.stat().st_size >= WORTH_CACHING:
            return quickened(path, rewrite)
        return session_of(path.read_bytes(), provider)  # as bytes, it can name no other file
    except OSError:
        raise
    except Exception as error:  # its errors have no narrower base
        raise VoxcueError(
            f"{path} is no ONNX model in one file ({' '.join(str(error).split())}): get it again"
        ) from None


def quickened(model: Path | bytes, rewrite: Rewrite) -> onnxruntime.InferenceSession:
    """On the processor. The cache only saves time: the results are the same without it."""
    cached = _place_in_cache(model, rewrite)
    with suppress(Exception):  # it is absent or damaged
        return session_of(cached, optimise=False)
    with suppress(Exception):  # the cache is read-only or full, or the file is no model
        return _into_cache(model, rewrite, cached)
    session = session_of(rewrite.apply(_content(model)))
    _mention_unwritable(cached.parent)
    return session


def session_of(
    model: bytes | Path, provider: str = CPU, optimise: bool = True, saved_as: Path | str = ""
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs are the parallelism
    options.enable_mem_pattern = False  # it would plan anew for each length of input
    options.log_severity_level = 4  # its errors come as exceptions too
    options.optimized_model_filepath = str(saved_as)
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, [provider])


@cache
def _has_gpu_support() -> bool:
    if not (found := GPU in onnxruntime.get_available_providers()):
        log.warning(
            "onnxruntime has no GPU support, so the speaker model runs on the processor: "
            "for the GPU, install onnxruntime-gpu in its place"
        )
    return found


def _place_in_cache(model: Path | bytes, rewrite: Rewrite) -> Path:
    """The graph suits one kind of processor, and a grid's machines share the cache."""
    processor = np.show_config("dicts")["SIMD Extensions"]
    digest = file_digest(model) if isinstance(model, Path) else xxhash.xxh3_64_hexdigest(model)
    key = f"{digest} {onnxruntime.__version__} {processor} {rewrite.name}"
    return cache_folder() / "optimised" / f"{xxhash.xxh3_128_hexdigest(key.encode())}.onnx"


def _into_cache(
    model: Path | bytes, rewrite: Rewrite, cached: Path
) -> onnxruntime.InferenceSession:
    cached.parent.mkdir(parents=True, exist_ok=True)
    with cached.with_name(f".{os.getuid()}.lock").open("a") as lock:  # users may share the folder
        fcntl.flock(lock, fcntl.LOCK_EX)
        with suppress(Exception):  # another job may have got there first
            return session_of(cached, optimise=False)
        with scratch_file(cached) as scratch:
            return session_of(rewrite.apply(_content(model)), saved_as=scratch)


def _content(model: Path | bytes) -> bytes:
    return model.read_bytes() if isinstance(model, Path) else model


@cache
def _mention_unwritable(folder: Path) -> None:
    log.warning(
        "%s cannot be written, so every start takes seconds longer: "
        "run voxcue once as its owner, or set VOXCUE_CACHE",
        folder,
    )
