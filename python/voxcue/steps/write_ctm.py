"""Write a set's aligned words, phones or HMM states as CTM: id, 1, start, duration, label."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.corpus.english import PHONES
from voxcue.engine.workspace import Workspace
from voxcue.files import write_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--units", choices=("words", "phones", "states"), default="words")
    parser.add_argument("set", help="the name of a set in data/")
    parser.add_argument("out", type=Path)


def run(args: Namespace) -> None:
    work = Workspace()
    texts = work.values("alignment.words", args.set)
    kept = work.values("audio.kept", args.set)
    lines = (
        f"{key} 1 {start:.2f} {seconds:.2f} {label}\n"
        for key, phones in work.values("alignment.phones", args.set).items()
        for start, seconds, label in in_source(
            spans(args.units, phones, texts[key].split()), kept[key]
        )
    )
    write_text(args.out, "".join(lines))


def in_source(
    found: Iterable[tuple[int, int, str]], kept: Array
) -> Iterator[tuple[float, float, str]]:
    """Seconds in the recording as it was, from frames in its speech alone."""
    places = np.flatnonzero(kept)
    for start, frames, label in found:
        first, last = places.take([start, start + frames - 1], mode="clip")
        yield first / FRAMES_PER_SECOND, (last + 1 - first) / FRAMES_PER_SECOND, label


def spans(units: str, phones: Array, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """First frame, length and label."""
    for word, group in groupby(phones.astype(int).tolist(), itemgetter(2)):
        rows = list(group)
        if units == "words" and word >= 0:
            yield rows[0][0], sum(sum(row[3:]) for row in rows), words[word]
        for start, phone, _, *lengths in rows:
            if units == "phones":
                yield start, sum(lengths), PHONES[phone]
            elif units == "states":
                starts = accumulate(lengths[:-1], initial=start)
                labels = (f"{PHONES[phone]}_{state}" for state in range(len(lengths)))
                yield from zip(starts, lengths, labels, strict=True)
