"""English syllables by maximal onset: a vowel takes as many consonants as may begin a syllable."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.english import PHONE_IDS, PHONES, SILENCE, VOWELS

_CLUSTERS = (
    "P R, P L, P Y, B R, B L, B Y, T R, T W, D R, D W, K R, K L, K W, K Y, G R, G L, G W, G Y, "
    "F R, F L, F Y, V Y, TH R, TH W, SH R, HH W, HH Y, M Y, S P, S T, S K, S F, S M, S N, S L, "
    "S W, S P R, S P L, S P Y, S T R, S K R, S K L, S K W, S K Y"
)
_VOWELS = {PHONE_IDS[vowel] for vowel in VOWELS}
_ONSETS = {
    (),
    *((PHONE_IDS[phone],) for phone in PHONES if phone != "NG"),
    *(tuple(PHONE_IDS[phone] for phone in onset.split()) for onset in _CLUSTERS.split(",")),
}
SHORTEST_PAUSE = 10
"""In frames."""


def syllabify(phones: Sequence[int]) -> list[tuple[int, int, int]]:
    """Where in a word each syllable starts, has its vowel, and ends. No vowel, no syllable."""
    vowels = [place for place, phone in enumerate(phones) if phone in _VOWELS]
    if not vowels:
        return []
    cuts = [
        next(cut for cut in range(last + 1, vowel + 1) if tuple(phones[cut:vowel]) in _ONSETS)
        for last, vowel in pairwise(vowels)
    ]
    return list(zip([0, *cuts], vowels, [*cuts, len(phones)], strict=True))


class AlignedPhones(NamedTuple):
    """The columns of an alignment's `phones` part, without the silences."""

    starts: Array
    ends: Array
    ids: Array
    words: Array
    state_frames: Array

    @classmethod
    def of(cls, matrix: Array) -> AlignedPhones:
        rows = matrix[(matrix[:, 1] != SILENCE) & (matrix[:, 2] >= 0)].astype(int)
        starts, ids, words, state_frames = rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3:]
        return cls(starts, starts + state_frames.sum(axis=1), ids, words, state_frames)

    def word_spans(self) -> list[tuple[int, int]]:
        """Each word's first phone, and the one after its last."""
        edges = np.flatnonzero(np.diff(self.words, prepend=-1, append=-1))
        return list(pairwise(edges.tolist()))


class Syllables(NamedTuple):
    """A recording's syllables, as places among its phones; times are in frames."""

    phones: AlignedPhones
    first: Array
    vowel: Array
    last: Array

    @classmethod
    def of(cls, matrix: Array) -> Syllables:
        phones = AlignedPhones.of(matrix)
        ids = phones.ids.tolist()
        places = [
            (word + start, word + vowel, word + end - 1)
            for word, word_end in phones.word_spans()
            for start, vowel, end in syllabify(ids[word:word_end])
        ]
        return cls(phones, *np.array(places, int).reshape(-1, 3).T)

    @property
    def edges(self) -> tuple[Array, Array, Array, Array]:
        """When the onset, the nucleus and the coda start, and when the syllable ends."""
        starts, ends = self.phones.starts, self.phones.ends
        return starts[self.first], starts[self.vowel], ends[self.vowel], ends[self.last]

    @property
    def words(self) -> Array:
        return self.phones.words[self.vowel]

    def hold(self, *phones: str) -> Array:
        """Whether each syllable has any of these phones."""
        matches = np.isin(self.phones.ids, [PHONE_IDS[phone] for phone in phones])
        so_far = np.r_[0, np.cumsum(matches)]
        return so_far[self.last + 1] > so_far[self.first]
