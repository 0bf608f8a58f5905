"""Fusion of anyone's score files, which `voxcue fuse` is a thin command over."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories
from voxcue.combination.combiner import Combiner
from voxcue.combination.evidence import Bounds
from voxcue.combination.fusion import DEFAULT, Fusion
from voxcue.combination.regression import CombinerOptions, calibrate
from voxcue.combination.trials import ScoredTrials
from voxcue.corpus.columns import Words
from voxcue.corpus.scores import read_scored_trials, read_scores
from voxcue.corpus.trials import Trials, read_key, read_trials
from voxcue.errors import VoxcueError, examples
from voxcue.threads import one_thread

log = logging.getLogger(__name__)

File = str | os.PathLike[str]
MOST_CELLS = 256


@one_thread()
def train_fusion(
    key: File,
    scores: Sequence[File],
    prior: float = 0.5,
    side_information: Sequence[str] = (),
    method: str = "logistic",
) -> Fusion:
    """From a score file per system. `side_information` names columns of the key."""
    if not 0 < prior < 1:
        raise VoxcueError(f"the prior is {prior}: give the targets' share, between 0 and 1")
    trials, is_target = read_key(Path(key))
    raw = {
        f"{n}:{Path(path).name}": read_scores(Path(path), trials)
        for n, path in enumerate(scores, 1)
    }
    categories = _categories(trials, side_information, key)
    dev = ScoredTrials(raw, is_target, categories, _speakers(trials))
    calibrations = {}
    for system, own in raw.items():
        # Some toolkits write distances, which fall as the match gets better.
        sign = 1 if own[is_target].mean() >= own[~is_target].mean() else -1
        scale, offset = calibrate(system, replace(dev, scores={system: sign * own}))
        calibrations[system] = sign * scale, offset
    fusion = Fusion(calibrations, [], [], {}, {DEFAULT: Bounds.of(dev)})
    options = CombinerOptions(list(raw), side_information, method=method, prior=prior)
    combiner = Combiner.train(options, replace(dev, scores=fusion.calibrated(raw, categories)))
    return replace(fusion, combinations={DEFAULT: combiner})


@one_thread()
def apply_fusion(
    fusion: Fusion, scores: Sequence[File], trials: File | None = None
) -> tuple[Trials, Array]:
    """The trials and their log-likelihood ratios, from a file per system, in training's order.

    `trials` lists those to fuse, with their side information; by default, the first file's.
    """
    if len(scores) != len(fusion.calibrations):
        raise VoxcueError(
            f"the combiner takes {len(fusion.calibrations)} score files, not {len(scores)}: "
            f"give one for each system, in this order: {', '.join(fusion.calibrations)}"
        )
    combiner = fusion.combinations[DEFAULT]
    kinds = sorted(combiner.side_information)
    if kinds and not trials:
        raise VoxcueError(
            f"the combiner needs {', '.join(kinds)}: give --trials with those columns"
        )
    listed = read_trials(Path(trials)) if trials else read_scored_trials(Path(scores[0]))[0]
    categories = _categories(listed, kinds, trials)
    found = {f"{kind}={value}" for cell in categories.cells for kind, value in cell.items()}
    if new := sorted(found - set(combiner.regressions[0].categories)):
        log.warning("%s: the key had no %s, so the global weights serve", trials, examples(new))
    files = zip(fusion.calibrations, scores, strict=True)
    raw = {system: read_scores(Path(path), listed) for system, path in files}
    return listed, fusion.ratios(raw, categories, [DEFAULT])[DEFAULT]


def _categories(trials: Trials, kinds: Sequence[str], path: object) -> Categories:
    if lacking := [kind for kind in kinds if kind not in trials.conditions]:
        raise VoxcueError(
            f"{path} has no column '{lacking[0]}' for side information; "
            f"it has: {', '.join(trials.conditions) or 'only ids and labels'}"
        )
    cells: list[dict[str, str]] = [{}]
    cell = np.zeros(len(trials), int)
    for kind in kinds:
        words, rows = Words.of(trials.conditions[kind])
        used, cell = np.unique(cell * len(words) + rows, return_inverse=True)
        if len(used) > MOST_CELLS:
            raise VoxcueError(
                f"{path}: with column '{kind}', trials fall in over {MOST_CELLS} categories: "
                "give columns of a few values each, such as tel and mic"
            )
        pairs = (divmod(number, len(words)) for number in used)
        cells = [cells[old] | ({kind: words[new]} if words[new] else {}) for old, new in pairs]
    return Categories(cells, cell)


def _speakers(key: Trials) -> Array:
    """A key names no speakers, but its target trials join each one's ids."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ids, numbers = np.unique([*key.enrol_ids, *key.test_ids], return_inverse=True)
    sides = numbers[np.column_stack([key.enrol, key.test + len(key.enrol_ids)])]
    joined = sides[key.is_target]
    links = coo_array((np.ones(len(joined)), tuple(joined.T)), shape=(len(ids), len(ids)))
    return connected_components(links, directed=False)[1][sides]
