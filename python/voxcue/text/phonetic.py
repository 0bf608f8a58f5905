"""Phonetic transcripts in any language that espeak-ng speaks, and who is held out of training."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Sequence

from voxcue.text.espeak import pronounce

JOINER = "-"
"""Between a word's phones. Spelled so, words of all languages fit in one lexicon."""
LEAST_COUNT = 10
LEAST_SHARE = 0.001

_TONE = re.compile(r"\d|(?<=.)ɜ$")  # espeak-ng writes the third tone as ɜ


def transcribe(texts: Sequence[str], language: str) -> list[str]:
    """Each text as words spelled in IPA phones, without tones."""
    vocabulary = sorted({word for text in texts for word in text.split()})
    spelled = {
        word: JOINER.join(filter(None, (_TONE.sub("", phone) for phone in phones)))
        for word, phones in zip(vocabulary, pronounce(" ".join(vocabulary), language), strict=True)
    }
    return [" ".join(filter(None, map(spelled.get, text.split()))) for text in texts]


def without_rare_phones(transcripts: Sequence[str]) -> list[str]:
    """A phone too rare to train gives way to its plain letters: tʲ to t, and yø to y ø."""
    counts = Counter(phone for transcript in transcripts for phone in phones_of(transcript))
    least = max(LEAST_COUNT, LEAST_SHARE * counts.total())
    kept = {phone: [phone] if n >= least else _letters(phone) for phone, n in counts.items()}

    def respelled(word: str) -> str:
        return JOINER.join(part for phone in phones_of(word) for part in kept[phone])

    return [" ".join(filter(None, map(respelled, each.split()))) for each in transcripts]


def phones_of(transcript: str) -> list[str]:
    return transcript.replace(JOINER, " ").split()


def held_out_speakers(speakers: Sequence[str], share: float) -> set[str]:
    """Whole speakers with up to `share` of the clips; one at least, unless there is no other."""
    clips = Counter(speakers)
    if len(clips) < 2 or not share:
        return set()
    room, held = max(share * len(speakers), min(clips.values())), set()
    for speaker in sorted(clips, key=lambda name: zlib.crc32(name.encode())):
        if clips[speaker] <= room:
            held.add(speaker)
            room -= clips[speaker]
    return held


def _letters(phone: str) -> list[str]:
    return [letter for letter in phone if unicodedata.category(letter) in ("Ll", "Lo")]
