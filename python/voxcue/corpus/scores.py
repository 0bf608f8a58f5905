"""Score files, joined to trials by id and never by line."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute

from voxcue.arrays import Array
from voxcue.corpus.columns import Column, Listing, Words, read_listing
from voxcue.corpus.headings import LABELS, TARGET, is_number
from voxcue.corpus.join import Join
from voxcue.corpus.roles import Ids, id_columns, likely_score, named_ids, numeric
from voxcue.corpus.trials import Trials
from voxcue.errors import VoxcueError, examples
from voxcue.files import whole_file

LINES_AT_ONCE = 1 << 12
HEADER = "enrol test score"


def read_scores(path: Path, trials: Trials) -> Array:
    """A score per trial. Scores of other trials are ignored."""
    listing = read_listing(path, has_scores=True)
    ids, join = _joined(listing, trials)
    scores = _scores(listing, ids, join.rows, trials.is_target)
    first, again = join.repeats
    if len(clashes := first[scores[first] != scores[again]]):
        trial = Trials.listed(listing, ids).name(clashes[0])
        raise VoxcueError(f"{path} gives the trial '{trial}' two different scores: remove one")
    return scores[join.rows]


def read_some_scores(path: Path, trials: Trials) -> Array:
    """From plain lines of `enrol test score`; NaN for the trials that the file lacks."""
    scores = np.full(len(trials), np.nan)
    if path.stat().st_size:
        listing = read_listing(path, has_scores=True)
        ids = Ids.with_side(listing, 0, 1)
        join = Join(Trials.listed(listing, ids), trials)
        scores[:] = _scores(listing, ids, slice(None), None)[join.rows]
        scores[join.missing] = np.nan
    return scores


def read_scored_trials(path: Path) -> tuple[Trials, Array]:
    """A score file's own trials and scores, where there is no key to find its columns by."""
    listing = read_listing(path, has_scores=True)
    ids = id_columns(listing, taken=[likely_score(listing)])
    return Trials.listed(listing, ids), _scores(listing, ids, slice(None), None)


def write_scores(path: Path, trials: Trials, scores: Array) -> None:
    """A line per trial, in the trials' order."""
    if len(scores) != len(trials) or not np.isfinite(scores).all():
        raise ValueError(f"{path}: every trial needs one finite score")
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for start in range(0, len(trials), LINES_AT_ONCE):
            part = slice(start, start + LINES_AT_ONCE)
            enrol, test = trials.enrol_ids[trials.enrol[part]], trials.test_ids[trials.test[part]]
            words = np.column_stack([enrol, test, scores[part].astype(object)])
            file.write("%s %s %.7g\n" * len(words) % tuple(words.ravel().tolist()))


def _joined(listing: Listing, trials: Trials) -> tuple[Ids, Join]:
    """The one reading of the columns that scores every trial."""
    complete: list[tuple[Ids, Join]] = []
    for ids in _possible_ids(listing, trials):
        # Tests come before their enrolments only where nothing else fits.
        if not complete or ids.enrol < ids.test:
            join = Join(Trials.listed(listing, ids), trials)
            complete += [] if len(join.missing) else [(ids, join)]
    if len(complete) > 1:
        one, other = (f"{ids.enrol + 1} and {ids.test + 1}" for ids, _ in complete[:2])
        raise VoxcueError(
            f"{listing.line(0)} can be read in two ways: the key's ids are in columns {one}, "
            f"and in {other}. Name the columns in a header, as in `{HEADER}`"
        )
    if complete:
        return complete[0]
    ids = id_columns(listing, taken=[likely_score(listing)])
    join = Join(Trials.listed(listing, ids), trials)
    if len(join.missing):
        raise VoxcueError(
            f"{listing.path} lacks {len(join.missing)} of the {len(trials)} trials "
            f"({examples([trials.name(trial) for trial in join.missing[:4]])}): score every trial"
        )
    return ids, join


def _possible_ids(listing: Listing, trials: Trials) -> list[Ids]:
    """Without a header, each pair of columns that has the first trial's ids, enrolments first."""

    def having(name: str) -> Iterator[int]:
        stem = name.removesuffix("_A").removesuffix("_B")
        for place in listing.filled:
            column = listing.columns[place]
            if not (listing.has_fractions(place) or column.null_count):
                found = (compute.starts_with(part.dictionary, stem) for part in column.chunks)
                yield from [place] if any(each.true_count for each in found) else []

    if named_ids(listing):
        return []
    pairs = product(
        having(trials.enrol_ids[trials.enrol[0]]), having(trials.test_ids[trials.test[0]])
    )
    ordered = sorted(pairs, key=lambda pair: pair[0] > pair[1])
    return [Ids.with_side(listing, enrol, test) for enrol, test in ordered if enrol != test]


def _scores(listing: Listing, ids: Ids, rows: Array | slice, is_target: Array | None) -> Array:
    """The column named so, or else the only one with numbers that are not labels or decisions."""
    others = [column for column in listing.filled if column not in ids.columns]

    def is_label(column: int) -> bool:
        if column in listing.named("label"):
            return True
        if not listing.holds_only(column, LABELS):
            return False
        said = Words.of(listing.columns[column]).among(TARGET)[rows]
        if is_target is not None and np.array_equal(said, is_target):
            return True
        has_rival = any(listing.has_fractions(other) for other in others if other != column)
        return 0 < said.mean() < 1 and (has_rival or is_target is None)  # decisions, perhaps

    columns = [column for column in listing.named("score") if column in others] or others
    if len(columns) > 1:
        unlabelled = [column for column in columns if not is_label(column)]
        columns = numeric(listing, unlabelled) or unlabelled[-1:] or numeric(listing, columns)[-1:]
    if len(columns) > 1:
        raise listing.ambiguous(columns, "score", "enrol test other score")
    if not columns:
        raise VoxcueError(f"{listing.line(0)} has no score: give `{HEADER}`")
    listing.refuse_gaps(columns[0], f"has no score: give `{HEADER}`")
    scores = _numbers(listing.columns[columns[0]], listing.heading.delimiter != " ")
    if not np.isfinite(scores).all():
        place = listing.line(int(np.argmin(np.isfinite(scores))))
        raise VoxcueError(f"{place} has no finite score: give a number such as -1.5")
    return scores


def _numbers(texts: Column, has_decimal_commas: bool) -> Array:
    """NaN where a text is no number."""
    try:
        return np.concatenate([np.from_dlpack(part.cast(pa.float64())) for part in texts.chunks])
    except pa.ArrowInvalid:
        words = texts.to_pylist()
    if has_decimal_commas and not any("." in word for word in words):
        words = [word.replace(",", ".") for word in words]
    return np.array([float(w) if is_number(w) and "," not in w else np.nan for w in words])
