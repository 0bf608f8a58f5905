"""Simulated channels: telephones, rooms and noise. Each keeps the audio's length and timing."""

import io
from functools import cache

import numpy as np
import soundfile
import soxr
from numpy.random import Generator

from voxcue.arrays import Array
from voxcue.errors import VoxcueError

TELEPHONE_RATE = 8000
WIDE_RATE = 16000
NOISE_SECONDS = 8  # longer recordings repeat their noise


def apply_effect(samples: Array, rate: int, effect: str) -> tuple[Array, int]:
    """Pass float32 samples through `tel:SEED`, `far:SEED`, `noise:SEED` or `distance:FEET`.

    The result is at 8 kHz for a telephone or narrowband input, and otherwise at 16 kHz.
    """
    kind, _, number = effect.partition(":")
    if kind not in EFFECTS or not number.isdecimal():
        raise VoxcueError(f"effect '{effect}': give one of {', '.join(EFFECTS)}, ':' and a number")
    new_rate = TELEPHONE_RATE if kind == "tel" or rate <= TELEPHONE_RATE else WIDE_RATE
    if new_rate != rate:
        samples = soxr.resample(samples, rate, new_rate)
    if not samples.any():
        return samples, new_rate
    return EFFECTS[kind](samples, new_rate, int(number)), new_rate


def _telephone(samples: Array, rate: int, seed: int) -> Array:
    random = np.random.default_rng(seed)
    codec = random.choice(["GSM610", "GSM610", "ULAW", "ALAW"])
    handset = _handset(rate, random)
    line = _convolve(samples, handset, delay=len(handset) // 2)
    line = _mix(line, _coloured_noise(rate, random), snr=random.uniform(22, 40))
    coded = io.BytesIO()
    soundfile.write(coded, _as_loud_as(samples, line), rate, codec, format="WAV")
    return _decode(coded, len(samples))


def _far_field(samples: Array, rate: int, seed: int) -> Array:
    random = np.random.default_rng(seed)
    heard = _add_background(_convolve(samples, _room(rate, random)), rate, random)
    # Narrowband audio gets about the share of 12-14 kbit/s that wideband Opus spends below 4 kHz.
    bit_rate = random.uniform(12000, 14000) * (1 if rate == WIDE_RATE else 0.8)
    return _opus(_as_loud_as(samples, heard), rate, int(bit_rate))


def _noisy(samples: Array, rate: int, seed: int) -> Array:
    return _as_loud_as(samples, _add_background(samples, rate, np.random.default_rng(seed)))


def _distant(samples: Array, rate: int, feet: int) -> Array:
    """Speech grows fainter with distance, over a floor 40 dB below its level at one foot."""
    floor = _coloured_noise(rate, np.random.default_rng(0)) * _level(samples) / 100
    heard = _convolve(samples, _meeting_room(rate, feet)) + np.resize(floor, len(samples))
    return _as_loud_as(samples, heard)


EFFECTS = {"tel": _telephone, "far": _far_field, "noise": _noisy, "distance": _distant}


def _handset(rate: int, random: Generator, taps: int = 256) -> Array:
    """A linear-phase telephone band, with a tilt and a few broad resonances."""
    hertz = np.fft.rfftfreq(taps, 1 / rate).clip(min=1)
    low, high = random.uniform(180, 400), random.uniform(3100, 3700)
    band = (1 + (low / hertz) ** 8) ** -0.5 * (1 + (hertz / high) ** 32) ** -0.5
    decibels = random.uniform(-1.5, 3) * np.log2(hertz / 1000) + _ripple(hertz, 3.5, random)
    return np.fft.fftshift(np.fft.irfft(band * 10 ** (decibels / 20))) * np.hanning(taps)


def _room(rate: int, random: Generator) -> Array:
    """The direct sound, a few early echoes, and a diffuse tail whose treble dies first."""
    rt60 = random.uniform(0.2, 0.9)
    direct_to_reverberant = random.uniform(-6, 8)
    time = np.arange(int(rt60 * rate)) / rate
    hertz = np.fft.rfftfreq(len(time), 1 / rate)
    colour = 10 ** (_ripple(hertz, 2.5, random) / 20)
    diffuse = np.fft.rfft(random.standard_normal(len(time))) * colour
    bass = 1 / (1 + (hertz / 1500) ** 2)
    tail = sum(
        np.fft.irfft(diffuse * band, len(time)) * 10 ** (-3 * time / decay)
        for band, decay in ((bass, rt60), (1 - bass, rt60 * random.uniform(0.55, 0.95)))
    )
    response = tail * np.clip(time / 0.01, 0, 1)
    response /= np.linalg.norm(response)
    echoes = random.integers(rate // 500, rate // 30, size=8)
    response[echoes] += random.normal(0, 0.25, size=8)
    response[0] = np.linalg.norm(response) * 10 ** (direct_to_reverberant / 20)
    return response


@cache
def _meeting_room(rate: int, feet: int) -> Array:
    """From the direct sound on, which has unit gain at one foot."""
    import pyroomacoustics

    size, mouth, foot = [9.0, 5.0, 2.8], np.array([1.2, 2.1, 1.3]), 0.3048
    if feet > 24:
        raise VoxcueError(f"effect 'distance:{feet}': the room holds at most 24 feet")
    metres = max(feet * foot, 0.05)  # no distance means a headset
    absorption, order = pyroomacoustics.inverse_sabine(0.45, size)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, rate, materials=walls, max_order=min(order, 25))
    room.add_source(mouth)
    room.add_microphone(mouth + np.array([metres, 0, 0]))
    room.compute_rir()
    filter_delay = pyroomacoustics.constants.get("frac_delay_length") // 2
    return room.rir[0][0][filter_delay + int(metres / room.c * rate) - 4 :] * foot


def _ripple(hertz: Array, spread: float, random: Generator) -> Array:
    """A smooth random curve in decibels."""
    knots = np.geomspace(100, 8000, 12)
    return np.interp(hertz, knots, random.normal(0, spread, len(knots)))


def _add_background(samples: Array, rate: int, random: Generator) -> Array:
    snr, is_babble = random.uniform(10, 20), random.random() < 0.5
    noise = _babble(samples, rate, random) if is_babble else _coloured_noise(rate, random)
    return _mix(samples, noise, snr)


def _coloured_noise(rate: int, random: Generator) -> Array:
    """Between white and brown, at unit level."""
    from scipy import fft

    slope = random.uniform(0, 1)
    white = random.standard_normal(NOISE_SECONDS * rate, np.float32)
    hertz = fft.rfftfreq(len(white), 1 / rate).astype(np.float32)
    noise = fft.irfft(fft.rfft(white) * hertz.clip(min=60) ** -slope)
    return noise / _level(noise)


def _babble(speech: Array, rate: int, random: Generator) -> Array:
    """Other talkers, made from this speech played backwards at other speeds."""
    steps = np.arange(NOISE_SECONDS * rate)
    talkers = random.integers(3, 8)
    speeds = np.exp(random.uniform(0.08, 0.3, talkers) * random.choice([-1, 1], talkers))
    starts = random.integers(len(speech), size=talkers)
    return np.sum(
        [
            speech[(start - steps * speed).astype(int) % len(speech)]
            for start, speed in zip(starts, speeds, strict=True)
        ],
        axis=0,
    )


def _mix(speech: Array, noise: Array, snr: float) -> Array:
    gain = _level(speech) / _level(noise) * 10 ** (-snr / 20)
    return speech + np.resize(noise * gain, len(speech))


def _convolve(samples: Array, response: Array, delay: int = 0) -> Array:
    """Overlap-add, written out because importing scipy.signal costs each job a second."""
    from scipy import fft

    hop = 1 << (2 * len(response)).bit_length()
    blocks = np.pad(samples, (0, -len(samples) % hop + hop)).reshape(-1, hop)
    size = fft.next_fast_len(hop + len(response), real=True)
    filtered = fft.irfft(fft.rfft(blocks, size) * fft.rfft(response.astype(np.float32), size), size)
    filtered[1:, : size - hop] += filtered[:-1, hop:]
    return filtered[:, :hop].ravel()[delay : delay + len(samples)]


def _opus(samples: Array, rate: int, bit_rate: int) -> Array:
    """Encoded by PyAV, which unlike soundfile offers the encoder's fast setting."""
    import av

    coded = io.BytesIO()
    with av.open(coded, "w", format="ogg") as container:
        options = {"b": str(bit_rate), "application": "voip"}
        options |= {"compression_level": "0", "frame_duration": "60"}
        stream = container.add_stream("libopus", rate, options, layout="mono", format="flt")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return _decode(coded, len(samples))


def _decode(coded: io.BytesIO, length: int) -> Array:
    coded.seek(0)
    return soundfile.read(coded, frames=length, dtype="float32", fill_value=0)[0]


def _level(samples: Array) -> float:
    return max(float(np.linalg.norm(samples)) / len(samples) ** 0.5, 1e-10)


def _as_loud_as(reference: Array, samples: Array) -> Array:
    """At the reference's level, or less where that would clip."""
    peak = max(float(np.abs(samples).max()), 1e-10)
    return samples * min(_level(reference) / _level(samples), 0.99 / peak)
