"""Score files: `enrol test score`, joined to trials by id and never by line."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from voxcue.arrays import Array
from voxcue.corpus.columns import Column, line_of, read_columns, refuse_gaps
from voxcue.corpus.trials import Trials
from voxcue.errors import VoxcueError, examples
from voxcue.files import whole_file

LINES_AT_ONCE = 1 << 18


def read_scores(path: Path, trials: Trials) -> Array:
    """A score per trial. Further columns, and scores of other trials, are ignored."""
    scored, scores = read_scored_trials(path)
    enrol = _positions(scored.enrol_ids, trials.enrol_ids)[scored.enrol]
    test = _positions(scored.test_ids, trials.test_ids)[scored.test]
    if np.array_equal(enrol, trials.enrol) and np.array_equal(test, trials.test):
        return scores
    width = np.int64(len(trials.test_ids))
    offered = np.where((enrol < 0) | (test < 0), -1, enrol * width + test)
    order = np.argsort(offered)
    offered, scores = offered[order], scores[order]
    clashes = (offered[1:] == offered[:-1]) & (offered[1:] >= 0) & (scores[1:] != scores[:-1])
    if clashes.any():
        trial = scored.name(order[np.argmax(clashes)])
        raise VoxcueError(f"{path} gives the trial '{trial}' two different scores: remove one")
    wanted = trials.enrol * width + trials.test
    rows = _search(offered, wanted)
    if len(missing := np.flatnonzero(offered[rows] != wanted)):
        raise VoxcueError(
            f"{path} lacks {len(missing)} of the {len(trials)} trials "
            f"({examples([trials.name(trial) for trial in missing[:4]])}): score every trial"
        )
    return scores[rows]


def read_scored_trials(path: Path) -> tuple[Trials, Array]:
    """A score file's own trials and scores. It may have a header, or the score first."""
    columns = read_columns(path)
    refuse_gaps(path, columns[2], "has no score: give `enrol test score`, space-separated")
    first, _, third = (column[0].as_py() for column in columns)
    header = int(third.isidentifier() and not any(map(_is_number, (first, third))))
    if header == len(columns[0]):
        raise VoxcueError(f"{path} has only a header: give `enrol test score` for each trial")
    enrol, test, texts = (column[header:] for column in columns)
    if _is_number(first) and not _is_number(third):
        texts, enrol, test = enrol, test, texts
    scores = _numbers(texts)
    if not np.isfinite(scores).all():
        place = line_of(path, header + int(np.argmin(np.isfinite(scores))))
        raise VoxcueError(f"{place} has no finite score: give a number such as -1.5")
    return Trials.of(enrol, test), scores


def write_scores(path: Path, trials: Trials, scores: Array) -> None:
    """A line per trial, in the trials' order."""
    if len(scores) != len(trials) or not np.isfinite(scores).all():
        raise ValueError(f"{path}: every trial needs one finite score")
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for start in range(0, len(trials), LINES_AT_ONCE):
            part = slice(start, start + LINES_AT_ONCE)
            enrol, test = trials.enrol_ids[trials.enrol[part]], trials.test_ids[trials.test[part]]
            lines = zip(enrol.tolist(), test.tolist(), scores[part].tolist(), strict=True)
            file.write("".join([f"{model} {key} {score:.7g}\n" for model, key, score in lines]))


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _numbers(texts: Column) -> Array:
    """NaN where a text is no number."""
    try:
        return np.concatenate([np.from_dlpack(part.cast(pa.float64())) for part in texts.chunks])
    except pa.ArrowInvalid:
        return np.array([float(text) if _is_number(text) else np.nan for text in texts.to_pylist()])


def _positions(names: Array, among: Array) -> Array:
    index = {name: position for position, name in enumerate(among)}
    return np.array([index.get(name, -1) for name in names], dtype=np.int32)


def _search(ordered: Array, wanted: Array) -> Array:
    """Sorting first makes millions of look-ups many times quicker."""
    order = np.argsort(wanted)
    rows = np.empty_like(order)
    rows[order] = np.searchsorted(ordered[:-1], wanted[order])
    return rows
