"""A recording's samples: one channel, at one scale, at the rate that is asked for."""

import io
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr

from voxcue.arrays import Array
from voxcue.audio.decoders import DamagedFile, Sound, open_sound
from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError

MOST_HOURS = 4
SAME_CHANNEL_CORRELATION = 0.98
LEAST_OF_STATED_LENGTH = 0.9
"""Some MP3 and AAC files only estimate their length."""
MOST_OVERSHOOT_SECONDS = 0.5
"""How far a segment may end after its audio, as in Kaldi."""


class UnreadableAudio(VoxcueError):
    """An empty, cut-off or corrupt file, which the pipeline skips and lists."""


def load_audio(recording: Recording, rate: int) -> Array:
    """Float32 mono samples on [-1, 1]."""
    samples, own_rate = load_with_rate(recording, rate)
    if own_rate != rate:
        samples = soxr.resample(samples, own_rate, rate)
    return np.clip(samples, -1, 1, dtype=np.float32)


def load_with_rate(recording: Recording, rate: int | None = None) -> tuple[Array, int]:
    """Samples and their rate: the file's own if none is asked for, and an effect may change it."""
    samples, rate = _load(recording, rate)
    if not recording.effect:
        return samples, rate
    from voxcue.audio.channels import apply_effect

    return apply_effect(samples, rate, recording.effect)


def duration(recording: Recording) -> float:
    """Seconds, as the corpus states them or else from the audio; 0 if that is unreadable."""
    if recording.end is not None:
        return recording.end - recording.start
    if recording.seconds is not None:
        return recording.seconds
    try:
        with _opened(recording) as sound:
            first, last = _span(recording, sound)
            return (last - first) / sound.rate
    except UnreadableAudio:
        return 0.0


def _load(recording: Recording, rate: int | None) -> tuple[Array, int]:
    """Resample block by block, so that a long file is never in memory at its own rate."""
    with _opened(recording) as sound:
        rate = rate or sound.rate
        blocks = _one_channel(recording, _whole_span(recording, sound))
        if rate == sound.rate:
            return np.concatenate(list(blocks)), rate
        resampler = soxr.ResampleStream(sound.rate, rate, 1)
        pieces = [resampler.resample_chunk(block) for block in blocks]
        pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
        return np.concatenate(pieces), rate


@contextmanager
def _opened(recording: Recording) -> Iterator[Sound]:
    try:
        if recording.samples is not None:
            yield _in_memory(*recording.samples)
        else:
            with _bytes_of(recording) as file, open_sound(file) as sound:
                yield sound
    except DamagedFile as fault:
        raise UnreadableAudio(f"{_named(recording)} is unreadable: {fault}") from None


def _in_memory(rate: int, samples: Array) -> Sound:
    if samples.size == 0:
        raise DamagedFile("it holds no samples")
    scale = np.iinfo(samples.dtype).max + 1 if samples.dtype.kind == "i" else 1
    columns = samples.reshape(len(samples), -1).astype(np.float32) / scale
    if columns.shape[1] > columns.shape[0]:
        columns = columns.T
    return Sound(rate, len(columns), lambda first, last: iter([columns[first:last]]))


def _bytes_of(recording: Recording) -> BinaryIO:
    try:
        if not recording.is_command:
            return _seekable(Path(recording.source))
        is_segment = recording.start or recording.end is not None
        return io.BytesIO((_last_output if is_segment else _output)(recording.source))
    except subprocess.CalledProcessError as failure:
        said = failure.stderr.decode(errors="replace").strip()[-300:]
        raise VoxcueError(
            f"{_named(recording)}: the command exited with {failure.returncode}: "
            f"mend it in wav.scp\n{said}".strip()
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise VoxcueError(f"{_named(recording)}: {reason}: correct its path") from None


def _seekable(path: Path) -> BinaryIO:
    return io.BytesIO(path.read_bytes()) if path.is_fifo() else path.open("rb")


def _output(command: str) -> bytes:
    shell = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout


_last_output = lru_cache(maxsize=1)(_output)  # the segments of one call come one after another


def _span(recording: Recording, sound: Sound) -> tuple[int, int]:
    first = round(recording.start * sound.rate)
    last = sound.frames if recording.end is None else round(recording.end * sound.rate)
    if (
        first >= min(last, sound.frames)
        or last > sound.frames + MOST_OVERSHOOT_SECONDS * sound.rate
    ):
        raise DamagedFile(
            f"its segment is not within the {sound.frames / sound.rate:.2f} s of audio"
        )
    if last - first > MOST_HOURS * 3600 * sound.rate:
        raise VoxcueError(
            f"{_named(recording)} is longer than {MOST_HOURS} hours: split it with start and end"
        )
    return first, min(last, sound.frames)


def _whole_span(recording: Recording, sound: Sound) -> Iterator[Array]:
    first, last = _span(recording, sound)
    frames = 0
    for block in sound.blocks(first, last):
        frames += len(block)
        yield block
    if frames == 0 or frames < LEAST_OF_STATED_LENGTH * (last - first):
        raise DamagedFile("it is cut off")


def _one_channel(recording: Recording, blocks: Iterator[Array]) -> Iterator[Array]:
    """A mono file has its track chosen already, as by `sph2pipe -c` in a wav.scp."""
    products = np.zeros((1, 1))
    for block in blocks:
        channels = block.shape[1]
        track = (recording.track or 0) if channels > 1 else 0
        if track >= channels:
            raise VoxcueError(f"{_named(recording)} has {channels} channels: correct its track")
        if not np.isfinite(block).all():
            raise DamagedFile("some of its samples are not numbers")
        if channels > 1 and recording.track is None:
            products = products + block.T @ block
        yield np.ascontiguousarray(block[:, track])
    energies = products.diagonal()
    is_alike = products[0] >= SAME_CHANNEL_CORRELATION * np.sqrt(energies[0] * energies)
    if not is_alike.all() or (energies[0] == 0 and energies.any()):
        raise VoxcueError(
            f"{_named(recording)} has channels that differ: choose A or B in a table's `track` "
            "column or in reco2file_and_channel"
        )


def _named(recording: Recording) -> str:
    is_told = recording.source in ("", recording.id)
    return recording.id if is_told else f"{recording.id} ({recording.source})"
