"""Which of a recording is speech, with the pauses that belong to it.

Two recordings that share any other sound, be it half a second of a beep, look like one speaker.
So that sound is cut out before any system hears them. Ordinary speech passes whole.

Lengths are in frames of 10 ms.
"""

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND, Speech, runs, widened
from voxcue.audio.silero import LIKELY, POSSIBLE, QUIET, SURE, Silero
from voxcue.audio.tones import tone_frames

RATE = 8000
"""Decisions stand on the telephone band alone, so that any channel gets the same."""
LEAST_SPEECH, LEAST_WORD = 50, 15
"""Less than the first says nothing of a voice, though one word may show its language."""
FEWEST_SURE, ENOUGH_SURE = 15, 80
"""In a turn. Between the two, it must also be louder than what is around it."""
LONGEST_PAUSE = 200
SHORT_SOUND, LONG_SOUND = 25, 50
"""Briefer sounds in a pause are the speaker's own: a weak consonant, a click, a breath."""
ONSET = 6
"""How late Silero is at the start of speech."""
MARGIN = 20


def find_speech(samples: Array, least: int = LEAST_SPEECH) -> Speech:
    """In float32 samples at `RATE`."""
    hop = RATE // FRAMES_PER_SECOND
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    nothing = np.zeros(len(frames), bool)
    if len(frames) < least:
        return Speech(nothing, nothing)
    tones = tone_frames(frames)
    silero = Silero.of(frames * ~tones[:, None])
    chances = silero.chances() * ~tones
    spoken = _in_turns(chances, silero.power)
    if spoken.sum() < least:
        return Speech(nothing, nothing)
    kept = _with_pauses(spoken, chances, silero) & ~tones
    return Speech(kept, kept & widened(spoken, ONSET))


def why_none(samples: Array) -> str:
    """For samples at `RATE` in which no speech was found."""
    if len(samples) < LEAST_SPEECH * RATE / FRAMES_PER_SECOND:
        return f"only {len(samples) / RATE:.3f} s long"
    return "sound with no speech" if samples.any() else "silent"


def _in_turns(chances: Array, power: Array) -> Array:
    """The likely frames, but for lone bursts of them, which music and machines also give."""
    spoken = chances > LIKELY
    for first, last in runs(widened(spoken, FRAMES_PER_SECOND // 2)):
        own, sure = spoken[first:last], np.sum(chances[first:last] > SURE)
        around = power[first:last][~own]
        stands_out = not len(around) or power[first:last][own].mean() > 4 * np.median(around)
        own &= sure >= (FEWEST_SURE if stands_out else ENOUGH_SURE)
    return spoken


def _with_pauses(spoken: Array, chances: Array, silero: Silero) -> Array:
    """A short gap that holds only the speech's own background stays whole."""
    power = silero.power[spoken]
    is_loud = widened(silero.power > max(QUIET * power.mean(), 4 * np.percentile(power, 5)), 1)
    kept = np.ones(len(spoken), bool)
    for first, last in runs(~spoken):
        follows, precedes = first > 0, last < len(spoken)
        end = max(first, last - ONSET * precedes)
        loud = is_loud[first:end]
        may_be_speech = follows & precedes & (chances[first:end] > POSSIBLE)
        foreign = np.sum(loud & ~may_be_speech)
        if foreign >= SHORT_SOUND or last - first > LONGEST_PAUSE:
            start = first + follows * _quiet_start(loud)
            if follows and foreign >= LONG_SOUND and start < first + MARGIN:
                start = min(start, silero.end_of_speech(_end_of_phrase(spoken[:first]), power))
            before = _quiet_start(loud[::-1])
            kept[start : end - before if precedes and before else last] = False
    return kept


def _end_of_phrase(spoken: Array) -> int:
    """Bursts after it are more likely the start of the sound that follows than a last word."""
    ends = [last for first, last in runs(spoken) if last - first >= LONG_SOUND]
    is_minor = ends and 4 * spoken[ends[-1] :].sum() < spoken.sum()
    return int(ends[-1]) if is_minor and len(spoken) - ends[-1] <= LONGEST_PAUSE else len(spoken)


def _quiet_start(is_loud: Array) -> int:
    return int(np.argmax(np.append(is_loud[:MARGIN], True)))
