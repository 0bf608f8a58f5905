"""Made-up calls with both talkers in one channel, from the sides of a verification corpus."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording

RATE, SECONDS = 16000, 20
KINDS: dict[str, dict[str, float]] = {
    "turns": {"2 s": 2, "5 s": 5},
    "shares": {"even": 0.5, "a quarter": 0.25},
    "genders": {"same": True, "different": False},
    "channels": {"each their own": False, "one telephone": True},
}
"""A turn lasts from half to one and a half times its mean."""


@dataclass(frozen=True)
class Call:
    recording: Recording
    sides: Sequence[Recording]
    talker: Array
    """Which of the sides each frame is from."""
    kind: dict[str, str]


def summed_calls(sides: Sequence[Recording], each: int) -> Iterator[Call]:
    """So many of every kind. No pause marks a change of talker."""
    chance = random.Random(0)
    for number, names in enumerate(list(product(*KINDS.values())) * each):
        kind = dict(zip(KINDS, names, strict=True))
        turn, share, same_gender, one_line = (KINDS[what][name] for what, name in kind.items())
        pool = [side for side in sides if not one_line or side.labels["channel"] == "clean"]
        first = chance.choice(pool)
        second = chance.choice(
            [
                side
                for side in pool
                if side.speaker != first.speaker
                and (side.labels["gender"] == first.labels["gender"]) == same_gender
            ]
        )
        talker = _turns(chance, [2 * turn * (1 - share), 2 * turn * share])
        by_sample = talker.repeat(RATE // FRAMES_PER_SECOND)
        samples = np.zeros(len(by_sample), np.float32)
        for index, side in enumerate((first, second)):
            own = load_audio(side, RATE)[-np.sum(by_sample == index) :]
            samples[by_sample == index] = own * (0.03 / own.std() * 2 ** chance.uniform(-0.5, 0.5))
        effect = f"tel:{number}" if one_line else ""
        recording = Recording(f"call{number}", effect=effect, samples=(RATE, samples))
        yield Call(recording, (first, second), talker, kind)


def _turns(chance: random.Random, means: Sequence[float]) -> Array:
    frames: list[int] = []
    talker = chance.randrange(2)
    while len(frames) < SECONDS * FRAMES_PER_SECOND:
        frames += [talker] * round(means[talker] * chance.uniform(0.5, 1.5) * FRAMES_PER_SECOND)
        talker = 1 - talker
    return np.array(frames[: SECONDS * FRAMES_PER_SECOND])
