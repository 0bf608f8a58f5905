"""One recording of one made-up speaker, from its plan to its audio file."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
import xxhash
from numpy.random import Generator

from voxcue.audio.channels import WIDE_RATE, apply_effect
from voxcue.demo.voices import Voice
from voxcue.demo.wording import Wording, faltering
from voxcue.text import espeak


@dataclass(frozen=True)
class Speaker:
    id: str
    gender: str
    first_language: str = "en"
    accent: float = 0.0
    """How far the first language colours their English, from 0 to 1."""

    def voice(self) -> Voice:
        random = seeded(self.id, "voice")
        voice = Voice.draw(self.gender, random)
        return voice.with_accent(self.first_language, self.accent, random) if self.accent else voice


@dataclass(frozen=True)
class Take:
    id: str
    speaker: Speaker
    session: str
    sentences: int
    labels: dict[str, str]
    """The columns that its corpus's table has, beside those that all have."""
    language: str = "en"
    channel: str = "clean"

    @property
    def path(self) -> str:
        return f"audio/{self.id}.flac"


@dataclass(frozen=True)
class Sentence:
    start: float
    end: float
    text: str


def record(take: Take, corpus: Path) -> list[Sentence]:
    """Write a take's audio file, and say what is in it. The last sentence ends with the file."""
    speaker, random = take.speaker, seeded(take.id, "take")
    wording = Wording(take.language, seeded(speaker.id, "wording"))
    accent = speaker.accent if take.language == "en" else 0
    texts = [faltering(wording.say(random), accent, random) for _ in range(take.sentences)]
    voice = speaker.voice().on_another_day(seeded(take.session, "session"))
    spoken = [
        np.pad(sentence, (random.uniform(0.1, 0.25, 2) * espeak.RATE).astype(int))
        for sentence in espeak.synthesize([f"{text}." for text in texts], voice.file(take.language))
    ]

    samples = soxr.resample(np.concatenate(spoken), espeak.RATE, WIDE_RATE)
    # No microphone gives the exact zeros that espeak-ng leaves between words.
    samples += 5e-4 * random.standard_normal(len(samples), np.float32)
    samples *= random.uniform(0.3, 0.8) / np.abs(samples).max()
    rate = WIDE_RATE
    if take.channel != "clean":
        samples, rate = apply_effect(samples, rate, f"{take.channel}:{random.integers(1 << 31)}")
    encoded = io.BytesIO()  # libsndfile would hide that a disk is full
    soundfile.write(encoded, samples, rate, format="FLAC", compression_level=0)
    (corpus / take.path).write_bytes(encoded.getvalue())

    edges = np.floor(np.cumsum([0, *map(len, spoken)]) / espeak.RATE * 100) / 100
    return [
        Sentence(float(start), float(end), text.replace(",", ""))
        for start, end, text in zip(edges[:-1], edges[1:], texts, strict=True)
    ]


def seeded(name: str, purpose: str) -> Generator:
    """Randomness that depends on nothing else, so that any job draws the same."""
    return np.random.default_rng(xxhash.xxh64_intdigest(f"{name} {purpose}".encode()))
