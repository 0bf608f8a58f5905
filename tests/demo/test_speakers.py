import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from voxcue.demo.takes import Speaker
from voxcue.demo.voices import ACCENTS
from voxcue.demo.wording import Wording, grammar
from voxcue.text.espeak import synthesize
from voxcue.text.lexicon import cmudict


def test_the_english_words_are_in_cmudict():
    phrases = " ".join(phrase for choices in grammar("en").values() for phrase in choices)
    words = set(re.sub(r"\{\w+\}", "", phrases).split())
    assert len(words) > 250
    assert set(map(str.upper, words)) <= cmudict().keys()


def test_speakers_have_habits_of_wording():
    random = np.random.default_rng(0)
    favourites = [
        Counter(wording.say(random, "opener") for _ in range(30)).most_common(1)[0]
        for wording in (Wording("en", random) for _ in range(10))
    ]
    assert len({phrase for phrase, _ in favourites}) > 4
    assert np.mean([count for _, count in favourites]) > 12


@pytest.mark.parametrize("language", ACCENTS)
def test_every_replaced_phoneme_is_heard(language):
    text = [
        "three brothers wash very happy birds, judge it.",
        "sing to good cheap old zoos, day, sofa cup bed.",
    ]
    voice = Speaker("someone", "f").voice()
    native = np.concatenate(synthesize(text, voice.file("en")))
    for pair in ACCENTS[language].split():
        foreign = np.concatenate(synthesize(text, replace(voice, replaced=(pair,)).file("en")))
        assert not np.array_equal(native, foreign), pair
