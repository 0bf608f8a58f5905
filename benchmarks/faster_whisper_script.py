"""The peer of `words`: faster-whisper in 8 bits, greedy, with a process for each core.

Usage: faster_whisper_script.py MODEL CORES AUDIO...

It prints a line of words for each file. All of a process's files go through the batched pipeline
together, and only those too long for one window pay for finding their speech.
"""

import multiprocessing
import sys
from functools import partial

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

RATE, LONGEST, BATCH = 16000, 30, 8
DIGITS = set("0123456789")


def windows(path: str) -> list[NDArray[np.float32]]:
    from faster_whisper.vad import VadOptions, collect_chunks, get_speech_timestamps

    samples = soxr.resample(*soundfile.read(path, dtype="float32"), RATE)
    if len(samples) <= LONGEST * RATE:
        return [samples]
    options = VadOptions(max_speech_duration_s=LONGEST, min_silence_duration_ms=160)
    chunks, _ = collect_chunks(samples, get_speech_timestamps(samples, options), RATE, LONGEST)
    return [chunk for chunk in chunks if len(chunk)]


def transcribe(model: str, paths: list[str]) -> dict[str, str]:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    owners, chunks = zip(*((path, own) for path in paths for own in windows(path)), strict=True)
    ends = np.cumsum([len(chunk) for chunk in chunks]) / RATE
    spans = [{"start": a, "end": b} for a, b in zip([0, *ends[:-1]], ends, strict=True)]
    whisper = WhisperModel(model, compute_type="int8", cpu_threads=1)
    pieces = whisper.hf_tokenizer.get_vocab(with_added_tokens=False)
    digits = [token for piece, token in pieces.items() if not DIGITS.isdisjoint(piece)]
    segments, _ = BatchedInferencePipeline(whisper).transcribe(
        np.concatenate(chunks),
        language="en",
        beam_size=1,
        temperature=0,
        suppress_tokens=[-1, *digits],  # the references spell their numbers
        clip_timestamps=spans,
        batch_size=BATCH,
    )
    texts = dict.fromkeys(paths, "")
    for segment in segments:
        texts[owners[np.searchsorted(ends, segment.start + 0.01)]] += segment.text
    return texts


if __name__ == "__main__":
    # CTranslate2 imports these for its converter if they are there. Its users need neither.
    sys.modules.update(torch=None, transformers=None)  # type: ignore[call-overload]
    model, cores, *paths = sys.argv[1:]
    shares = [paths[job :: int(cores)] for job in range(min(int(cores), len(paths)))]
    with multiprocessing.get_context("fork").Pool(len(shares)) as pool:
        heard = pool.map(partial(transcribe, model), shares)
    texts = {path: text for own in heard for path, text in own.items()}
    for path in paths:
        print(*texts[path].split())
