"""Cutting a recording and its words into stretches that can be aligned one by one.

Cuts fall at anchors: between two words, inside a run of phones that a recogniser heard as well.
So a wrong or missing passage cannot lead the rest astray, and any length can be aligned.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from voxcue.arrays import Array

AGREEING_PHONES = 2
"""On each side of an anchor."""
# A cut outside a pause blurs two phones' durations, so it is made only when overdue.
FRAMES_BEFORE_PAUSE_CUT, FRAMES_BEFORE_ANY_CUT = 200, 1000


def stretches(
    words: Sequence[Sequence[int]], heard: Array, frames: int
) -> list[tuple[slice, slice]]:
    """Pairs of a slice of the words and a slice of the frames, which cover both.

    `words` holds each word's phones. `heard` has a row per phone but silence: start, end, id.
    """
    cuts = [(0, 0)]
    for word, pause_start, pause_end in _anchors(words, heard):
        frame = (pause_start + pause_end) // 2
        least = FRAMES_BEFORE_PAUSE_CUT if pause_end > pause_start else FRAMES_BEFORE_ANY_CUT
        if frame - cuts[-1][1] >= least:
            cuts.append((word, frame))
    cuts.append((len(words), frames))
    return [(slice(a[0], b[0]), slice(a[1], b[1])) for a, b in pairwise(cuts)]


def _anchors(words: Sequence[Sequence[int]], heard: Array) -> Iterator[tuple[int, int, int]]:
    """A word's index, the end of the phone before it, and its own start."""
    starts, ends, phones = heard.T.tolist()
    written = [phone for word in words for phone in word]
    word_at = {place: index for index, place in enumerate(accumulate(map(len, words)), 1)}
    for run in Levenshtein.editops(written, phones).as_matching_blocks():
        for offset in range(AGREEING_PHONES, run.size - AGREEING_PHONES + 1):
            if word := word_at.get(run.a + offset):
                yield word, ends[run.b + offset - 1], starts[run.b + offset]
