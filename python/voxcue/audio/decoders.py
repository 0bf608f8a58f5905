"""An audio or video file as blocks of float32 samples, decoded by FFmpeg."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from voxcue.arrays import Array
from voxcue.audio.damage import STREAMED_SIZE, DamagedFile, refuse_cut_off, undecodable

BLOCK = 1 << 20
RUN_IN_SECONDS = 0.5
"""Decoded before a segment, since a lossy decoder needs some frames to settle."""

STATING = {"flac": 1.0, "nistsphere": 1.0, "aiff": 1.0, "au": 1.0} | dict.fromkeys(
    ("wav", "w64", "caf", "ogg", "mov"), 0.9
)
"""The formats that state their length, and the share of it that a whole file decodes to."""
LEAST_SHARE = 0.9
FORMATS = [
    *STATING,
    *("mp3", "aac", "loas", "ac3", "eac3", "dts", "amr", "gsm", "ilbc", "qcp", "dss", "g722"),
    *("ape", "wv", "tta", "tak", "shn", "mpc", "mpc8", "sox", "voc", "ircam", "nsp", "oma"),
    *("matroska", "asf", "avi", "flv", "mpeg", "mpegts", "mxf", "nut", "rm"),
]
"""Those that hold their own audio. A playlist would make FFmpeg open whatever it names."""
UNSEEKABLE = {("nistsphere", "shorten"), ("shn", "shorten"), ("ogg", "flac"), ("ogg", "speex")}
"""FFmpeg cannot start these midway, or does not know where it is then."""
OPUS_RATES = (8000, 12000, 16000, 24000, 48000)


@contextmanager
def open_sound(file: BinaryIO) -> Iterator[Sound]:
    refuse_cut_off(file)
    try:
        with _container(file) as container:
            yield Sound(file, container)
    except av.FFmpegError, OSError:
        raise undecodable(file) from None


def decodes(path: Path) -> bool:
    """Whether a file starts with audio, and more than the odd frame that any bytes pass for."""
    try:
        with path.open("rb") as file, open_sound(file) as sound:
            return sum(map(len, sound.blocks(0, sound.rate))) >= sound.rate / 2
    except DamagedFile, OSError:
        return False


class Sound:
    """A file's first audio stream, to be read once."""

    def __init__(self, file: BinaryIO, container: InputContainer) -> None:
        streams = container.streams.audio
        if not (streams and streams[0].codec_context and streams[0].codec_context.sample_rate):
            raise undecodable(file)
        self._file, self._container, self._stream = file, container, streams[0]
        self._format = container.format.name.partition(",")[0]
        self._codec = self._stream.codec_context
        self.rate = self._codec.sample_rate

    @property
    def recorded_rate(self) -> int:
        """Opus is decoded at 48 kHz, but notes the rate that it was made from."""
        if self._codec.name != "opus":
            return self.rate
        noted = int.from_bytes((self._codec.extradata or b"")[12:16], "little")
        return next((rate for rate in OPUS_RATES if rate >= noted > 0), self.rate)

    @cached_property
    def frames(self) -> int:
        """As stated, or else as counted: never FFmpeg's estimate from the bit rate."""
        stated = self._in_frames(self._stream.duration or 0) if self._format in STATING else 0
        if stated and stated / self.rate * (self._codec.bit_rate or 0) / 8 < STREAMED_SIZE:
            return stated
        position = self._file.tell()
        try:
            return self._counted()
        finally:
            self._file.seek(position)

    def blocks(self, first: int, last: int | None) -> Iterator[Array]:
        """From one frame to another or to the end, with a column per channel."""
        position, frames = self._from_before(first)
        channels = 1
        for block in _gathered(frames, None if last is None else last - position):
            if len(wanted := block[max(first - position, 0) :]):
                yield wanted
            position, channels = position + len(block), block.shape[1]
        if position == last:
            return
        if position == 0:
            raise undecodable(self._file)
        # Some SPHERE files count the samples of both channels.
        is_double = self._format == "nistsphere" and position * channels == self.frames
        if position < STATING.get(self._format, LEAST_SHARE) * self.frames and not is_double:
            raise DamagedFile("it is corrupt or cut off")

    def _from_before(self, first: int) -> tuple[int, Iterator[av.AudioFrame]]:
        """The decoded frames from somewhere before `first`, and where that is."""
        stream, seconds = self._stream, first / self.rate - RUN_IN_SECONDS
        if seconds <= 0 or (self._format, self._codec.name) in UNSEEKABLE:
            return 0, _decoded(self._container)
        origin = stream.start_time or 0
        with suppress(av.FFmpegError):  # it then goes on from the start
            self._container.seek(origin + int(seconds / (stream.time_base or 1)), stream=stream)
        frames = _decoded(self._container)
        if (frame := next(frames, None)) is None:
            return self.frames, frames
        return self._in_frames((frame.pts or origin) - origin), chain([frame], frames)

    def _counted(self) -> int:
        """By the packets' lengths, which is quick, or by decoding where they have none."""
        with _container(self._file) as container:
            ticks = sum(packet.duration or 0 for packet in container.demux(audio=0))
        if ticks and self._format not in ("asf", "matroska"):  # which round to milliseconds
            return self._in_frames(ticks)
        with _container(self._file) as container:
            return sum(frame.samples for frame in _decoded(container))

    def _in_frames(self, ticks: int) -> int:
        return round(ticks * (self._stream.time_base or 0) * self.rate)


def _container(file: BinaryIO) -> InputContainer:
    file.seek(0)
    # Probing more packets makes a WAV file ten times slower to open.
    options = {"format_whitelist": ",".join(FORMATS), "max_probe_packets": "1"}
    return av.open(file, "r", container_options=options)


def _decoded(container: InputContainer) -> Iterator[av.AudioFrame]:
    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.InvalidDataError:  # such as a tag among MP3 frames; the length tells of damage
            continue


def _gathered(frames: Iterator[av.AudioFrame], most: int | None) -> Iterator[Array]:
    """A codec's small frames in large blocks, since converting each one would take as long."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        try:
            queue.write(frame)
        except ValueError:
            raise DamagedFile("its rate or channels change midway: convert it to WAV") from None
        if most is not None and queue.samples_written >= most:
            yield _as_array(queue.read(most - queue.samples_read))
            return
        if queue.samples >= BLOCK:
            yield _as_array(queue.read())
    if queue.samples:
        yield _as_array(queue.read())


def _as_array(frame: av.AudioFrame | None) -> Array:
    (converted,) = av.AudioResampler(format="flt").resample(frame)
    return converted.to_ndarray().reshape(converted.samples, -1)
