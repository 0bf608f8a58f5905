"""The peer of `embed` and `compare`: a speaker model through sherpa-onnx.

Usage: sherpa_script.py MODEL CORES OUT.npy AUDIO...

Several files go to a process for each core, which is quicker than threads; two or one get threads.
"""

import sys
from typing import Any

import numpy as np
import sherpa_onnx
import soundfile

_extractors: list[Any] = []


def load(model: str, threads: int) -> None:
    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=model, num_threads=threads)
    _extractors[:] = [sherpa_onnx.SpeakerEmbeddingExtractor(config)]


def vector(path: str) -> list[float]:
    samples, rate = soundfile.read(path, dtype="float32")
    stream = _extractors[0].create_stream()
    stream.accept_waveform(rate, samples)
    stream.input_finished()
    return _extractors[0].compute(stream)


def threads_for(paths: list[str], cores: int) -> int:
    return cores if len(paths) <= 2 else 1


def vectors(paths: list[str], cores: int) -> list[list[float]]:
    if threads_for(paths, cores) == cores:
        return [vector(path) for path in paths]
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(cores) as pool:
        return pool.map(vector, paths, chunksize=1)


if __name__ == "__main__":
    model, cores, out, *paths = sys.argv[1:]
    load(model, threads_for(paths, int(cores)))
    np.save(out, vectors(paths, int(cores)))
