"""Made-up speakers: espeak-ng voices drawn at random, which vary from session to session."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from voxcue.arrays import Array

# English phonemes, in espeak-ng's spelling, and what a speaker of each language puts for them.
ACCENTS = {
    "ar": "p:b v:f r:R I:e E:I 3:e N:n oU:o eI:e V:a tS:S",
    "de": "T:s D:z w:v a:E z:s dZ:tS eI:e oU:o V:a 3:a",
    "es": "T:t D:d v:b z:s r:R I:i U:u V:a @:e S:tS h:x",
    "ja": "T:s D:z v:b l:* r:* I:i V:a 3:a @:a oU:o",
    "ru": "T:s D:z w:v r:R h:x I:i a:E N:n V:a oU:o",
    "tr": "T:t D:d w:v r:* a:E I:i U:u N:n @:e oU:o",
}
STRESS_LENGTHS = np.array([140, 120, 190, 170, 0, 0, 255, 300])  # American English, by stress


@dataclass(frozen=True)
class Voice:
    pitch: float
    pitch_range: float
    speed: float
    formants: Array
    """Frequency, strength and width of nine formants, in percent of espeak-ng's own."""
    stress_lengths: Array
    consonants: float
    breath: float
    intonation: int
    replaced: tuple[str, ...] = ()
    """Phonemes of English that the speaker says otherwise, as in `ACCENTS`."""

    @classmethod
    def draw(cls, gender: str, random: Generator) -> Voice:
        pitch, tract = (170, 113) if gender == "f" else (90, 99)
        formants = np.array([tract * _about_one(random, 0.03), 90, 115])
        return cls(
            pitch=pitch * _about_one(random, 0.13),
            pitch_range=random.uniform(0.25, 0.7),
            speed=100 * _about_one(random, 0.08),
            formants=formants * random.lognormal(0, [0.035, 0.15, 0.15], (9, 3)),
            stress_lengths=STRESS_LENGTHS * random.lognormal(0, 0.15, len(STRESS_LENGTHS)),
            consonants=random.uniform(70, 130),
            breath=random.uniform(0, 3),
            intonation=int(random.integers(1, 4)),
        )

    def with_accent(self, language: str, strength: float, random: Generator) -> Voice:
        """From 0 to 1: more foreign phonemes, a slower pace and a more even rhythm."""
        even = np.where(STRESS_LENGTHS, 200, 0)
        return replace(
            self,
            replaced=tuple(p for p in ACCENTS[language].split() if random.random() < strength),
            speed=self.speed * (1 - 0.15 * strength),
            stress_lengths=self.stress_lengths + (even - self.stress_lengths) * strength / 2,
        )

    def on_another_day(self, random: Generator) -> Voice:
        return replace(
            self,
            pitch=self.pitch * _about_one(random, 0.04),
            pitch_range=self.pitch_range * _about_one(random, 0.1),
            speed=self.speed * _about_one(random, 0.03),
            formants=self.formants * random.lognormal(0, [0.01, 0.05, 0.05], (9, 3)),
        )

    def file(self, language: str) -> str:
        """The text of an espeak-ng voice file."""
        lines = [
            f"language {'en-us' if language == 'en' else language}",
            f"pitch {_whole(self.pitch, self.pitch * (1 + self.pitch_range))}",
            f"speed {_whole(self.speed)}",
            f"consonants {_whole(self.consonants, self.consonants)}",
            f"breath {_whole(0, *[self.breath] * 6)}",
            f"intonation {self.intonation}",
            *(f"formant {number} {_whole(*row)}" for number, row in enumerate(self.formants)),
        ]
        if language == "en":
            lines += ["phonemes en-us", "dictrules 3 6"]
            lines += [f"stressLength {_whole(*self.stress_lengths)}"]
            lines += [f"replace 00 {pair.replace(':', ' ')}" for pair in self.replaced]
        return "\n".join(lines) + "\n"


def _about_one(random: Generator, spread: float) -> float:
    return float(random.lognormal(0, spread))


def _whole(*numbers: float) -> str:
    return " ".join(str(round(number)) for number in numbers)
