"""Write a set's aligned words, phones or HMM states as CTM: id, 1, start, duration, label."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path

from voxcue.arrays import Array
from voxcue.corpus.english import PHONES
from voxcue.engine.workspace import Workspace
from voxcue.files import write_text
from voxcue.streams.cepstra import FRAMES_PER_SECOND


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--units", choices=("words", "phones", "states"), default="words")
    parser.add_argument("set", help="the name of a set in data/")
    parser.add_argument("out", type=Path)


def run(args: Namespace) -> None:
    work = Workspace()
    texts = work.values("alignment.words", args.set)
    lines = (
        f"{key} 1 {start / FRAMES_PER_SECOND:.2f} {frames / FRAMES_PER_SECOND:.2f} {label}\n"
        for key, phones in work.values("alignment.phones", args.set).items()
        for start, frames, label in spans(args.units, phones, texts[key].split())
    )
    write_text(args.out, "".join(lines))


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
