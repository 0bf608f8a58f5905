"""Audio files as blocks of float32 samples: by libsndfile, or by FFmpeg for what it lacks."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import soundfile

from voxcue.arrays import Array

BLOCK = 1 << 20
STREAMED_SIZE = 0x7FFF0000
"""Programs that write WAV to a pipe state a size of 0, or of at least this."""

FFMPEG_FORMATS = "nistsphere,mov,matroska,aac,mp3,wav"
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
    header = file.read(1024)
    if not header:
        raise DamagedFile("it is empty")
    file.seek(0)
    try:
        sound = soundfile.SoundFile(file)
    except soundfile.LibsndfileError:
        yield _ffmpeg_sound(file)
        return
    with sound:
        if sound.frames == 0 or sound.format == "MP3":  # libsndfile garbles MP3 after a seek
            yield _ffmpeg_sound(file)
        elif _is_cut_off(sound, header):
            raise DamagedFile("it is cut off")
        else:
            yield Sound(sound.samplerate, sound.frames, partial(_libsndfile_blocks, sound))


def _is_cut_off(sound: Any, header: bytes) -> bool:
    """libsndfile reads what there is, and at most tells of the rest in its log."""
    if stated := re.match(rb"NIST_1A.*sample_count -i (\d+)", header, re.DOTALL):
        return int(stated[1]) > sound.frames and int(stated[1]) != sound.frames * sound.channels
    if sizes := re.search(r"(?:data|SSND) +: (\d+) \(should be (\d+)\)", sound.extra_info):
        return int(sizes[2]) < int(sizes[1]) < STREAMED_SIZE
    return all(sign in sound.extra_info for sign in ("lacks an end-of-stream", "Junk after"))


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
        is_to_end = last == frames  # which a file may only have estimated
        for block in _ffmpeg_blocks(file):
            yield block[max(first - position, 0) : None if is_to_end else last - position]
            position += len(block)
            if position >= last and not is_to_end:
                return

    with _ffmpeg_stream(file) as stream:
        rate = stream.codec_context.sample_rate
        frames = round((stream.duration or 0) * stream.time_base * rate)
    if not (frames := frames or sum(map(len, _ffmpeg_blocks(file)))):
        raise DamagedFile("it holds no samples")
    return Sound(rate, frames, blocks)


def _ffmpeg_blocks(file: BinaryIO) -> Iterator[Array]:
    from av import AudioResampler

    to_float = AudioResampler(format="fltp")
    with _ffmpeg_stream(file) as stream:
        for decoded in stream.container.decode(stream):
            yield from (frame.to_ndarray().T for frame in to_float.resample(decoded))


@contextmanager
def _ffmpeg_stream(file: BinaryIO) -> Iterator[Any]:
    import av

    file.seek(0)
    try:
        with av.open(file, "r", options={"format_whitelist": FFMPEG_FORMATS}) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise DamagedFile("it holds no audio in a known coding")
            yield container.streams.audio[0]
    except (av.FFmpegError, OSError):
        raise DamagedFile("it is corrupt, or not audio in a known format") from None
