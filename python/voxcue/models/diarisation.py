"""Who speaks when, by clustering a speaker network's vectors of short pieces of speech.

A contrast is the mean cosine within two groups of pieces, less that between them. Noise and a
narrow band move both alike, so one threshold serves any channel. Lengths are in frames of speech.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.models.nap import unit_rows

PIECE = 150
FEWEST_PIECES, LEAST_SHARE = 2, 0.1
"""Of a talker. Less may be a laugh, or a shout in the background."""
PROBES = 2.1
"""Times the root of the number of pieces. Most recordings need no more of them heard."""
LEAST_CONTRAST = {12: 0.11, 30: 0.15}
"""By the number of pieces, since one voice shows more styles in a longer recording."""
STYLE, CHANCE = 0.09, 0.2
"""The contrast that one voice reaches: in any case, and by the luck of small groups."""
SPREAD, SPREAD_PER_PIECE = 2.1, 0.07
"""The variance that one voice reaches in its main direction, in units of that in the others."""
DOUBT = 0.07
"""A split that falls short by less is tried again, on pieces that span no change."""
BLEND = 0.1
"""A third talker needs this much more, since pieces that span a change make a group too."""
GOLDEN = (math.sqrt(5) - 1) / 2


class Clusters(NamedTuple):
    talker: Array
    """For each frame, from 0 in the order in which they first speak."""
    voices: Array
    """A unit vector for each talker, or none if the speech is too short to be looked into."""

    def in_order(self) -> Clusters:
        found, firsts, talker = np.unique(self.talker, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        return Clusters(np.argsort(order)[talker], self.voices[found[order]])


def diarise(
    frames: int, embed: Callable[[Array], Array], resegment: Callable[[Array], Array]
) -> Clusters:
    """`embed` gives the vector of the frames with these numbers.

    `resegment` improves on each frame's talker, who at first changes only between pieces.
    """
    pieces, alone = _pieces(np.arange(frames)), np.zeros(frames, int)
    if (count := len(pieces)) < 2 * FEWEST_PIECES:
        return Clusters(alone, np.zeros((0, 0)))
    vector = cache(lambda number: embed(pieces[number]))
    # Even steps could keep time with the turns, and miss a talker.
    scattered = np.argsort(np.arange(count) * GOLDEN % 1)[: math.ceil(PROBES * math.sqrt(count))]
    probes = _unit([vector(number) for number in scattered.tolist()])
    one = Clusters(alone, _unit([probes.sum(axis=0)]))
    if _contrasts(_in_line(probes)).max() <= _least_contrast(count):
        return one

    vectors = _unit([vector(number) for number in range(count)])
    fewest = max(FEWEST_PIECES, math.ceil(LEAST_SHARE * count))
    sure = _by_voice(vectors, fewest)
    groups = sure if len(sure) > 1 else _by_voice(vectors, fewest, DOUBT)
    if len(groups) == 1:
        return one
    voices = _unit([group.sum(axis=0) for group in groups])
    talker = resegment(np.argmax(vectors @ voices.T, axis=1)[np.arange(frames) * count // frames])
    if groups is sure or _are_two(talker, embed):
        return Clusters(talker, voices).in_order()
    return one


def _pieces(frames: Array) -> list[Array]:
    starts = np.linspace(0, len(frames) - PIECE, len(frames) // PIECE).astype(int)
    return [frames[start : start + PIECE] for start in starts]


def _unit(vectors: list[Array]) -> Array:
    return unit_rows(np.array(vectors, np.float64))


def _are_two(talker: Array, embed: Callable[[Array], Array]) -> bool:
    """By new pieces, each from the frames of one talker."""
    first, rest = (_pieces(np.flatnonzero(own)) for own in (talker == 0, talker > 0))
    if min(len(first), len(rest)) < FEWEST_PIECES:
        return False
    contrast = _contrasts(_unit([embed(piece) for piece in first + rest]))[len(first) - 1]
    chance = STYLE + CHANCE * (1 / len(first) + 1 / len(rest))
    return bool(contrast > max(chance, _least_contrast(len(first + rest))))


def _by_voice(vectors: Array, fewest: int, doubt: float = 0, is_part: bool = False) -> list[Array]:
    """Split in two where the contrast is more than one voice's, and then each part again."""
    if len(vectors) < 2 * fewest:
        return [vectors]
    vectors, sizes = _in_line(vectors), np.arange(fewest, len(vectors) - fewest + 1)
    contrasts = _contrasts(vectors)[sizes - 1] - BLEND * is_part
    excess = contrasts - STYLE - CHANCE * (1 / sizes + 1 / sizes[::-1])
    best = excess.argmax()
    is_clear = excess[best] > -doubt or (not is_part and _is_strung_out(vectors))
    if not is_clear or contrasts[best] <= _least_contrast(len(vectors)):
        return [vectors]
    parts = np.split(vectors, [sizes[best]])
    return [group for part in parts for group in _by_voice(part, fewest, is_part=True)]


def _least_contrast(pieces: int) -> float:
    return float(np.interp(pieces, list(LEAST_CONTRAST), list(LEAST_CONTRAST.values())))


def _is_strung_out(vectors: Array) -> bool:
    """Short turns blur the groups, but leave the pieces strung out along one direction."""
    variances = np.linalg.svd(vectors - vectors.mean(axis=0), compute_uv=False) ** 2
    rest = variances[1:].sum() / (len(vectors) - 2)
    return bool(variances[0] > (SPREAD + SPREAD_PER_PIECE * len(vectors)) * rest)


def _in_line(vectors: Array) -> Array:
    """Sorted along the direction in which they differ most."""
    places = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, 0]
    return vectors[np.argsort(places)]


def _contrasts(vectors: Array) -> Array:
    """Of the first unit vector with the rest, of the first two with the rest, and so on."""
    heads, first = np.cumsum(vectors[:-1], axis=0), np.arange(1, len(vectors))
    sums, sizes = np.array([heads, vectors.sum(axis=0) - heads]), np.array([first, first[::-1]])
    within = (np.square(sums).sum(axis=2) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    within = np.where(sizes > 1, within, within[::-1]).clip(0)  # a lone piece has no pair
    between = sums.prod(axis=0).sum(axis=1) / sizes.prod(axis=0)
    return np.sqrt(within.prod(axis=0)) - between
