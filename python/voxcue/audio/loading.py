"""A recording's samples: one channel, at one scale, at the rate that is asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import soxr

from voxcue.arrays import Array
from voxcue.audio.damage import DamagedFile
from voxcue.audio.decoders import Sound, open_sound
from voxcue.audio.recording import Recording
from voxcue.audio.scale import Samples, at_unit_scale, centred
from voxcue.audio.sources import open_source
from voxcue.audio.talkers import only_talker
from voxcue.errors import VoxcueError

MOST_HOURS = 4
MOST_OVERSHOOT_SECONDS = 0.5
"""How far a segment may end after its audio, as in Kaldi."""
KEPT_RATE, LONGEST_KEPT = 16000, 600
"""Networks ask for this rate, after the speech was found at another; and up to so many seconds."""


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
    channels, rate = _channels(recording, rate)
    if (track := only_talker(channels, rate)) is None:
        raise VoxcueError(
            f"{recording.name} has different talkers on its channels: choose A or B with --track "
            "(--tracks in compare), a `track` column, `track` under [corpus] or in as_recording"
        )
    samples = np.ascontiguousarray(channels[:, track])
    if not recording.effect:
        return samples, rate
    from voxcue.audio.channels import apply_effect

    return apply_effect(samples, rate, recording.effect)


def _channels(recording: Recording, rate: int | None) -> tuple[Array, int]:
    kept = recording.decoded
    if kept and rate is not None and rate in kept:
        return kept[rate], rate
    with _opened(recording) as sound:
        rate = rate or sound.recorded_rate
        blocks = centred(_track(recording, _segment(recording, sound)))
        if kept is None or kept or _seconds(recording, sound) > LONGEST_KEPT:
            return _at_rate(blocks, sound, rate), rate
        whole = list(blocks)
        kept[KEPT_RATE] = _at_rate(iter(whole), sound, KEPT_RATE)
        return kept[rate] if rate in kept else _at_rate(iter(whole), sound, rate), rate


def _at_rate(blocks: Iterator[Array], sound: Sound | Samples, rate: int) -> Array:
    # FFmpeg decodes Opus with mirror images above its band, which a speaker network hears.
    band = min(rate, sound.recorded_rate)
    blocks = _resampled(_resampled(blocks, sound.rate, band), band, rate)
    return at_unit_scale(np.concatenate(list(blocks)))


def duration(recording: Recording) -> float:
    """Seconds, as the corpus states them or else from the audio; 0 if that is unreadable."""
    if recording.end is not None:
        return recording.end - recording.start
    if recording.seconds is not None:
        return recording.seconds
    try:
        with _opened(recording) as sound:
            return _seconds(recording, sound)
    except UnreadableAudio:
        return 0.0


@contextmanager
def _opened(recording: Recording) -> Iterator[Sound | Samples]:
    try:
        if recording.samples is not None:
            yield Samples.of(*recording.samples)
        else:
            with open_source(recording) as file, open_sound(file) as sound:
                yield sound
    except DamagedFile as fault:
        raise UnreadableAudio(f"{recording.name} is unreadable: {fault}") from None


def _seconds(recording: Recording, sound: Sound | Samples) -> float:
    end = sound.frames / sound.rate if recording.end is None else recording.end
    _refuse_long(recording, end - recording.start)
    return max(end - recording.start, 0.0)


def _refuse_long(recording: Recording, seconds: float) -> None:
    if seconds > MOST_HOURS * 3600:
        raise VoxcueError(
            f"{recording.name} is longer than {MOST_HOURS} hours: split it with start and end"
        )


def _segment(recording: Recording, sound: Sound | Samples) -> Iterator[Array]:
    stated, seconds = _seconds(recording, sound), 0.0
    last = None if recording.end is None else round(recording.end * sound.rate)
    for block in sound.blocks(round(recording.start * sound.rate), last):
        seconds += len(block) / sound.rate
        _refuse_long(recording, seconds)  # a file may hold more than it states
        yield block
    if not seconds or (last is not None and seconds < stated - MOST_OVERSHOOT_SECONDS):
        raise DamagedFile(
            f"its segment is not within the {sound.frames / sound.rate:.2f} s of audio"
        )


def _track(recording: Recording, blocks: Iterator[Array]) -> Iterator[Array]:
    """A mono file has its track chosen already, as by `sph2pipe -c` in a wav.scp."""
    for block in blocks:
        channels = block.shape[1]
        if recording.track is None or channels == 1:
            yield block
        elif recording.track < channels:
            yield block[:, [recording.track]]
        else:
            raise VoxcueError(f"{recording.name} has {channels} channels: correct its track")


def _resampled(blocks: Iterator[Array], own_rate: int, rate: int) -> Iterator[Array]:
    """Block by block, so that a long file is never in memory at its own rate."""
    if rate == own_rate:
        yield from blocks
        return
    first = next(blocks)
    resampler = soxr.ResampleStream(own_rate, rate, first.shape[1])
    yield resampler.resample_chunk(first)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(first[:0], last=True)
