"""Pitch and energy from Kaldi, within the telephone band so that all channels look alike."""

from dataclasses import dataclass

import numpy as np

from voxcue.audio.frames import with_length
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.kaldi.archives import Wave
from voxcue.kaldi.programs import flags, kaldi_scratch
from voxcue.ranges import Positive

VOICING, LOG_PITCH, LOG_ENERGY = range(3)
BAND_HZ = (250, 3500)


@dataclass(frozen=True)
class Pitch(Extractor):
    """A row per frame of `vad`: voicing, log pitch and log energy.

    Voicing is Kaldi's normalised cross-correlation, and 0 outside speech. Pitch runs on through
    unvoiced frames. Energy is relative to its mean in speech.
    """

    audio: Stream
    vad: Stream
    lowest_hz: Positive = 60.0
    highest_hz: Positive = 400.0
    resolution: Positive = 0.01
    """The relative step between pitch candidates. Kaldi's 0.005 takes nearly twice as long."""

    def __post_init__(self) -> None:
        if self.lowest_hz >= self.highest_hz:
            raise VoxcueError("lowest_hz must be below highest_hz")

    def extract(self, batch: Batch, model: object) -> Extracted:
        waves = {key: band_pass(wave) for key, wave in batch[self.audio].items()}
        rate = next(iter(waves.values())).rate
        framing = flags({"sample-frequency": rate})
        search = {"min-f0": self.lowest_hz, "max-f0": self.highest_hz}
        search["delta-pitch"] = self.resolution
        energy_first = {"use-energy": True, "num-mel-bins": 3, "dither": 0, "energy-floor": 1}
        with kaldi_scratch() as kaldi:
            pitches = kaldi.filter("compute-kaldi-pitch-feats", waves, *framing, *flags(search))
            banks = kaldi.filter("compute-fbank-feats", waves, *framing, *flags(energy_first))
        for key, pitch in pitches.items():
            speech = batch[self.vad][key] > 0
            # Kaldi's two programs differ by a frame or two at the end.
            pitch = pitch.take(np.arange(len(banks[key])), axis=0, mode="clip")
            rows = np.column_stack([pitch, banks[key][:, 0]])
            correlation, hertz, energy = with_length(rows, len(speech)).T
            tracks = correlation * speech, np.log(hertz), energy - energy[speech].mean()
            yield key, np.column_stack(tracks)


def band_pass(wave: Wave) -> Wave:
    from scipy.signal import butter, sosfilt

    sections = butter(4, BAND_HZ, "bandpass", fs=wave.rate, output="sos")
    halved = sosfilt(sections, wave.samples) / 2  # room for the filter's overshoot
    return Wave(wave.rate, halved.clip(-32768, 32767).astype(np.int16))
