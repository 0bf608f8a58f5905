"""Which columns of a key or score file hold the ids, the side, the label and the score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxcue.corpus.columns import Listing, Words
from voxcue.corpus.headings import LABELS, SAID, is_number

SIDES = {"a", "b"}


class Ids(NamedTuple):
    enrol: int
    test: int
    side: int | None

    @classmethod
    def with_side(cls, listing: Listing, enrol: int, test: int) -> Ids:
        """NIST puts the side of the call right after the test segment."""
        after = [test + 1] if test + 1 in listing.filled and test + 1 != enrol else []
        sides = [n for n in (*listing.named("side"), *after) if listing.holds_only(n, SIDES)]
        return cls(enrol, test, sides[0] if sides else None)

    @property
    def columns(self) -> list[int]:
        return [column for column in self if column is not None]


def named_ids(listing: Listing) -> Ids | None:
    """A further column such as `speaker` beside `enrol` and `test` is only a condition."""

    def column(role: str, plainest: tuple[str, ...]) -> list[int]:
        columns = listing.named(role)
        return [n for n in columns if listing.name(n).startswith(plainest)] or columns

    enrols, tests = column("enrol", ("enrol", "model")), column("test", ("test", "seg"))
    for role, columns in (("enrol", enrols), ("test", tests)):
        if len(columns) > 1 and enrols and tests:
            raise listing.ambiguous(columns, role, "enrol test other")
    return Ids.with_side(listing, enrols[0], tests[0]) if enrols and tests else None


def id_columns(listing: Listing, taken: Sequence[int]) -> Ids:
    """The header's; else the two before a side; else the first two that are no labels."""
    if named := named_ids(listing):
        return named
    free = [column for column in listing.filled if column not in taken]
    is_labelled = [listing.holds_only(column, LABELS | SIDES) for column in free[:3]]
    if taken == [3] and is_labelled == [True, False, False] and numeric(listing, [0, 3]) == [0, 3]:
        free = free[1:]  # a VoxCeleb list with scores added
    if len(free) > 6 and listing.holds_only(free[-2], SIDES):  # SRE08's and SRE10's outputs
        free = free[-4:]
    enrol, test, *_ = *free, *(column for column in range(3) if column not in free)
    return Ids.with_side(listing, enrol, test)


def label_column(listing: Listing) -> int | None:
    """The header's; else the one that says `target`; else 1 or 0, before or after the ids."""
    named, filled = listing.named("label"), listing.filled
    if len(named) == 1:
        return named[0]
    if ids := named_ids(listing):
        filled = [column for column in filled if column not in ids.columns]
        places = named or (filled if len(filled) == 1 else [])
    else:
        after = 3 if Ids.with_side(listing, 0, 1).side else 2
        is_first = 2 in filled and listing.holds_only(0, LABELS)
        places = named or ([0, after] if after in filled else [0] if is_first else [])
    columns = [n for n in filled if _mostly([word in SAID for word in listing.sample(n)])]
    if not columns:
        columns = [column for column in places if listing.holds_only(column, LABELS)]
        varying = [n for n in columns if len(Words.of(listing.columns[n]).words) > 1]
        columns = varying or columns[-1:]
    if len(columns) > 1:
        raise listing.ambiguous(columns, "label", "enrol test label")
    if not columns and not listing.heading.names:  # the message will name the odd label
        columns = [n for n in places if _mostly([w in LABELS for w in listing.sample(n)])] or places
    return columns[-1] if columns else None


def likely_score(listing: Listing) -> int:
    """Without a key: the column with fractions, since ids and labels may be whole numbers."""
    numbers = [n for n in numeric(listing, listing.filled) if n != 1]
    fractions = [n for n in numbers if listing.has_fractions(n)]
    whole = [n for n in numbers if all(map(is_number, listing.sample(n)))]
    candidates = listing.named("score") or fractions or whole or [2]
    return 2 if 2 in candidates else candidates[-1]


def numeric(listing: Listing, columns: Sequence[int]) -> list[int]:
    return [n for n in columns if _mostly([*map(is_number, listing.sample(n))])]


def with_sides(tests: Words, sides: Words) -> Words:
    """`segment_A` and `segment_B`, as Kaldi's recipes name the sides of a call."""
    is_second = sides.among({"b"})
    pairs = 2 * tests.rows + is_second
    used = np.flatnonzero(np.bincount(pairs))
    names = tests.words[used // 2] + np.array(["_A", "_B"], dtype=object)[used % 2]
    words, order = np.unique(names, return_inverse=True)
    places = np.zeros(used[-1] + 1, np.int32)
    places[used] = order
    return Words(words, places[pairs])


def _mostly(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) >= len(facts) > 0
