"""Prosodic measures of syllables and pseudo-syllables, as sequences of tokens.

A sequence has a row per syllable or pause, in time order. Its first column is the token's kind and
the others are measures. Every measure of a pause is its log duration.
"""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.models.contours import between_minima, legendre, reduce_regions
from voxcue.ranges import Count, Share
from voxcue.streams.pitch import LOG_ENERGY, LOG_PITCH, VOICING
from voxcue.text.syllables import SHORTEST_PAUSE, Syllables

PAUSE, SYLLABLE = -1, 0
"""Kinds of token. A syllable of a word in a word list has that list's number, from 1."""


@dataclass(frozen=True)
class PseudoSyllables(Extractor):
    """Regions between the energy's minima in voiced speech, which need no words.

    The part `measures` has a row per region: Legendre coefficients of pitch and of energy, and
    log duration. The part `tokens` has the pauses too.
    """

    pitch: Stream
    order: Count = 5
    least_voicing: Share = 0.5
    shortest_pause: Count = 20
    """In frames. Shorter gaps are taken for unvoiced consonants."""

    def part_names(self) -> tuple[str, ...]:
        return "measures", "tokens"

    def extract(self, batch: Batch, model: object) -> Extracted:
        for key, tracks in batch[self.pitch].items():
            pitch, energy = tracks[:, LOG_PITCH], tracks[:, LOG_ENERGY]
            voiced = _smoothed(tracks[:, VOICING]) > self.least_voicing
            starts, ends = between_minima(_smoothed(energy), voiced)
            long_enough = ends - starts > self.order
            starts, ends = starts[long_enough], ends[long_enough]
            if not len(starts):
                batch.skip(key, "no voiced speech")
                continue
            shapes = [legendre(track, starts, ends, self.order) for track in (pitch, energy)]
            measures = np.column_stack([*shapes, np.log(ends - starts)]).astype(np.float32)
            kinds = np.full(len(starts), SYLLABLE)
            tokens = with_pauses(kinds, measures, starts[1:] - ends[:-1], self.shortest_pause)
            yield key, {"measures": measures, "tokens": tokens}


@dataclass(frozen=True)
class SyllableProsody(Extractor):
    """Tokens for the aligned syllables: SNERFs, which are GNERFs within the word lists."""

    phones: Stream
    words: Stream
    pitch: Stream
    word_lists: tuple[str, ...] = ()
    """Each is words with spaces between them."""

    def extract(self, batch: Batch, model: object) -> Extracted:
        lists = {
            word: number
            for number, words in enumerate(self.word_lists, start=1)
            for word in words.upper().split()
        }
        for key, phones in batch[self.phones].items():
            syllables = Syllables.of(phones)
            start, _, _, end = syllables.edges
            if not len(start):
                batch.skip(key, "no syllables")
                continue
            kinds = np.array([lists.get(word, SYLLABLE) for word in batch[self.words][key].split()])
            measures = syllable_measures(syllables, batch[self.pitch][key])
            gaps = start[1:] - end[:-1]
            yield key, with_pauses(kinds[syllables.words], measures, gaps, SHORTEST_PAUSE)


def syllable_measures(syllables: Syllables, tracks: Array) -> Array:
    """Four durations, the voicing, and the mean, slope, peak and range of pitch and of energy."""
    start, nucleus, coda, end = syllables.edges
    per_phone = (end - start) / (syllables.last + 1 - syllables.first)
    durations = np.log1p([nucleus - start, coda - nucleus, end - coda, per_phone])
    measures = [*durations, legendre(tracks[:, VOICING], start, end, order=0)]
    for track in (tracks[:, LOG_PITCH], tracks[:, LOG_ENERGY]):
        peak = reduce_regions(np.maximum, track, start, end)
        trough = reduce_regions(np.minimum, track, start, end)
        measures += [legendre(track, nucleus, coda, order=1), peak, np.sqrt(peak - trough)]
    return np.column_stack(measures)


def with_pauses(kinds: Array, measures: Array, gaps: Array, shortest: int) -> Array:
    """The sequence of tokens, given the frames between each syllable and the next."""
    before = np.flatnonzero(gaps >= shortest)
    pauses = np.full((len(before), 1 + measures.shape[1]), float(PAUSE))
    pauses[:, 1:] = np.log(gaps[before, None])
    syllables = np.column_stack([kinds, measures])
    return np.insert(syllables, before + 1, pauses, axis=0).astype(np.float32)


def _smoothed(track: Array) -> Array:
    """Over about 50 ms, so that a ripple does not end a region."""
    window = np.hanning(7)[1:-1]
    return np.convolve(np.pad(track, 2, mode="edge"), window / window.sum(), mode="valid")
