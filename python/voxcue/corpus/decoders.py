"""Audio files as blocks of float32 samples: by libsndfile, or by FFmpeg for what it lacks."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import soundfile

from voxcue.arrays import Array

BLOCK = 1 << 20
STREAMED_SIZE = 0x7FFF0000
"""Programs that write WAV to a pipe state a size of 0, or of at least this."""

FFMPEG_FORMATS = "nistsphere,mov,matroska,aac,wav"
"""Not playlists, which would make FFmpeg open whatever they name."""


class DamagedFile(Exception):
    pass


class Sound(NamedTuple):
    rate: int
    frames: int
    blocks: Callable[[int, int], Iterator[Array]]
    """From one frame to another, with a column per channel."""


@contextmanager
def open_sound(file: BinaryIO) -> Iterator[Sound]:
    try:
        sound = soundfile.SoundFile(file)
    except soundfile.LibsndfileError:
        sound = None
    if sound is None or sound.frames == 0:
        yield _ffmpeg_sound(file)
        return
    with sound:
        if _is_cut_off(sound.extra_info):
            raise DamagedFile("it is cut off")
        yield Sound(sound.samplerate, sound.frames, lambda a, b: _libsndfile_blocks(sound, a, b))


def _is_cut_off(log: str) -> bool:
    """libsndfile reads what there is, and tells of the rest only in its log."""
    sizes = re.search(r"(?:data|SSND) +: (\d+) \(should be (\d+)\)", log)
    return bool(sizes and int(sizes[2]) < int(sizes[1]) < STREAMED_SIZE)


def _libsndfile_blocks(sound: Any, first: int, last: int) -> Iterator[Array]:
    try:
        if first:
            sound.seek(first)
        for position in range(first, last, BLOCK):
            yield sound.read(min(BLOCK, last - position), dtype="float32", always_2d=True)
    except soundfile.LibsndfileError:
        raise DamagedFile("it is corrupt or cut off") from None


def _ffmpeg_sound(file: BinaryIO) -> Sound:
    def blocks(first: int, last: int) -> Iterator[Array]:
        position = 0
        for _, block in _ffmpeg_blocks(file):
            yield block[max(first - position, 0) : last - position]
            position += len(block)
            if position >= last:
                return

    sizes = [(rate, len(block)) for rate, block in _ffmpeg_blocks(file)]
    if not sizes:
        raise DamagedFile("it holds no samples")
    return Sound(sizes[0][0], sum(size for _, size in sizes), blocks)


def _ffmpeg_blocks(file: BinaryIO) -> Iterator[tuple[int, Array]]:
    import av

    file.seek(0)
    try:
        with av.open(file, "r", options={"format_whitelist": FFMPEG_FORMATS}) as container:
            if not container.streams.audio:
                return
            to_float = av.AudioResampler(format="fltp")
            for coded in container.decode(audio=0):
                for frame in to_float.resample(coded):
                    yield frame.sample_rate, frame.to_ndarray().T
    except (av.FFmpegError, OSError):
        raise DamagedFile("it is empty, corrupt or not audio") from None
