"""Identify 3 s clips among 40 enrolled speakers, untuned, and time it against 10,000.

python benchmarks/identification.py CORPORA [--model PACK] [--timed WORK]
"""

import resource
import sqlite3
import subprocess
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

from voxcue import Pack, SpeakerStore, read_data
from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import write_data
from voxcue.evaluation.intervals import accuracy_interval
from voxcue.models.nap import unit_rows
from voxcue.speakers.identification import Ranking

SETS = ("verification", "nativeness", "field/home", "field/children")
ENROLLED, SECONDS, DRAWS = 40, 3, 20
CLIPS = (1, 3)
"""Of each enrolment."""
MOST_SPEAKERS, TESTS_EACH = 70, 4

Speakers = dict[str, list[Recording]]


def clips(corpus: Path) -> tuple[Speakers, list[Recording]]:
    """Each speaker's first clips, and tests from other sessions if the corpus has sessions."""
    by_speaker: Speakers = defaultdict(list)
    for r in read_data(corpus / "recordings.tsv"):
        if r.end is None and r.labels.get("split") != "train":
            by_speaker[r.speaker] += _cuts(r)
    enrolments, tests = {}, []
    for speaker in list(by_speaker)[:: max(len(by_speaker) // MOST_SPEAKERS, 1)]:
        own = by_speaker[speaker]
        enrolments[speaker], rest = own[: max(CLIPS)], own[max(CLIPS) :]
        used = {r.labels["session"] for r in enrolments[speaker] if "session" in r.labels}
        rest = [r for r in rest if r.labels.get("session") not in used]
        # Eval has too few speakers to enrol 40, so dev's are enrolled too, but never tested.
        rest = [r for r in rest if r.labels.get("split") != "dev"]
        tests += rest[:: max(len(rest) // TESTS_EACH, 1)][:TESTS_EACH]
    return enrolments, tests


def _cuts(r: Recording) -> list[Recording]:
    """From the middle of a short recording, or several from a long one."""
    seconds = r.seconds or SECONDS
    count = min(int(seconds // SECONDS), 5) if seconds > 15 else 1
    first = max(seconds - count * SECONDS, 0) / 2
    starts = (first + n * SECONDS for n in range(count))
    return [
        replace(r, id=f"{r.id}-{n}", start=at, end=min(at + SECONDS, seconds), seconds=SECONDS)
        for n, at in enumerate(starts)
    ]


def contests(scores: Array, own: list[int]) -> Array:
    """Scores of 40 speakers by draw and test: with the test's own first, and then without them."""
    chance = np.random.default_rng(0)
    drawn = np.empty((ENROLLED, DRAWS, len(own), 2))
    for draw, (test, row) in product(range(DRAWS), enumerate(own)):
        drawn[:, draw, test] = chance.permutation(np.delete(scores[:, test], row))[:ENROLLED, None]
        drawn[0, draw, test, 0] = scores[row, test]
    return drawn


def untuned(drawn: Array) -> Array:
    """Whether `voxcue identify` is right."""
    ranking = Ranking.of(["first", *["other"] * (ENROLLED - 1)], drawn.reshape(ENROLLED, -1), 1)
    found = ranking.decisions([""] * drawn[0].size, stranger_prior=0.5)
    return np.reshape([each.speaker or "" for each in found], drawn.shape[1:]) == ["first", ""]


def at_best_threshold(drawn: Array) -> float:
    """A ceiling, since the threshold is chosen on these very tests."""
    best, is_first = drawn.max(axis=0), drawn[..., 0].argmax(axis=0) == 0
    return max(
        100 * np.mean([is_first & (best[..., 0] > cut), best[..., 1] <= cut])
        for cut in np.quantile(best, np.linspace(0, 1, 200))
    )


def cosines(pack: Pack, models: Speakers, tests: list[Recording]) -> Array:
    recordings = {r.id: r for own in (*models.values(), tests) for r in own}
    rows = unit_rows(np.nan_to_num(pack.embed(recordings.values())))
    vectors = dict(zip(recordings, rows, strict=True))
    sums = np.array([sum(vectors[r.id] for r in own) for own in models.values()])
    return unit_rows(sums) @ np.array([vectors[test.id] for test in tests]).T


def accuracies(pack: Pack, corpus: Path) -> Iterator[tuple[object, ...]]:
    enrolments, tests = clips(corpus)
    models = {f"{n} {name}": own[:n] for n in CLIPS for name, own in enrolments.items()}
    ratios, peers = pack.score_matrix(models, tests).to_numpy(), cosines(pack, models, tests)
    own = [list(enrolments).index(test.speaker) for test in tests]
    for count, rows in zip(CLIPS, np.split(np.arange(len(models)), len(CLIPS)), strict=True):
        drawn = contests(ratios[rows], own)
        right = untuned(drawn).mean(axis=0)  # draws share their tests, so they add no certainty
        figures = *accuracy_interval(right.ravel(), np.repeat(own, 2)), *100 * right.mean(axis=0)
        ceilings = map(at_best_threshold, (drawn, contests(peers[rows], own)))
        yield count, len(set(own)), len(tests), *(f"{x:.1f}" for x in (*figures, *ceilings))


def timings(pack: Pack, corpus: Path, work: Path) -> Iterator[tuple[int, float]]:
    """CPU seconds for 1,000 clips. The larger store repeats the smaller one's voiceprints."""
    enrolments, tests = clips(corpus)
    many = islice(enumerate(cycle(tests)), 1000)
    write_data(work / "tests", [replace(test, id=f"test{n}") for n, test in many])
    store = SpeakerStore(work / "speakers.db", pack)
    store.enrol(own[0] for own in islice(enrolments.values(), 10))
    for copies in (0, 999):
        with closing(sqlite3.connect(store.path)) as database, database:
            columns = "recordings, seconds, description, checksum, numbers"
            query = f"INSERT INTO speakers SELECT speaker || ?, {columns} FROM speakers"
            query += " WHERE rowid <= 10"
            database.executemany(query, ([f"-{copies}-{n}"] for n in range(copies)))
        files = "--data", work / "tests", "--speakers", store.path, "--out", work / "who.tsv"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = ["voxcue", "identify", "--model", pack.folder, *files, "--nj", "1"]
        subprocess.run([*map(str, command)], check=True)
        yield len(store.speakers()), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--timed", type=Path, metavar="WORK", help="time it in this new folder")
    args = parser.parse_args()
    pack = Pack.load(args.model)
    if args.timed:
        for count, seconds in timings(pack, args.corpora / "field/children", args.timed):
            print(f"{count} speakers: {seconds:.1f} s")
        return
    columns = "set clips speakers tests right low high enrolled strangers tuned tuned_cosine"
    print(columns.replace(" ", "\t"))
    for name in SETS:
        for row in accuracies(pack, args.corpora / name):
            print(name, *row, sep="\t", flush=True)


if __name__ == "__main__":
    main()
