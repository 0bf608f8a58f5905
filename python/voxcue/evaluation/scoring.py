"""Anyone's score files against a key: `voxcue.evaluate`, which `voxcue eval` prints."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.columns import Words
from voxcue.corpus.scores import read_scores
from voxcue.corpus.trials import Trials, read_key
from voxcue.errors import VoxcueError, examples
from voxcue.evaluation.costs import RULES, Costs, Rules
from voxcue.evaluation.intervals import detection_figures, differences
from voxcue.evaluation.metrics import equalising_weights, looks_reversed, measure
from voxcue.evaluation.resampling import Bootstrap
from voxcue.evaluation.results import Result
from voxcue.evaluation.speakers import trial_speakers
from voxcue.threads import one_thread

log = logging.getLogger(__name__)

TASK, ALL = "verification", "all"
SAME_PHONE = "phone_num_match"
MOST_CONDITIONS = 100


@dataclass(frozen=True)
class Evaluation:
    results: list[Result]
    """`set` is `all` or a condition; `system` is a file's name, or `B minus A`."""
    rules: Rules
    """As far as the key had their columns."""
    scores: Mapping[str, Array]
    is_target: Array
    speakers: int | None
    """Of the target trials, if there are intervals."""

    def figures(self, system: str | None = None) -> dict[str, float]:
        """One file's metrics on all trials; by default the first's."""
        wanted = ALL, system or next(iter(self.scores))
        return {row.metric: row.value for row in self.results if (row.set, row.system) == wanted}


@one_thread()
def evaluate(
    key: str | os.PathLike[str],
    *files: str | os.PathLike[str],
    costs: str | Costs | Rules = "sre08",
    by: str | Sequence[str] = (),
    intervals: bool = False,
) -> Evaluation:
    """Several files always get intervals, and each its difference from the first."""
    if not files:
        raise VoxcueError("evaluate needs a score file after the key")
    trials, is_target, rules = _counted(_rules(costs), Path(key))
    sets = dict(_conditions(trials, is_target, [by] if isinstance(by, str) else by, key))
    paths = _named(files)
    scores = {name: read_scores(path, trials) for name, path in paths.items()}
    speakers = trial_speakers(trials, is_target) if intervals or len(scores) > 1 else None
    measurer = _Measurer(scores, is_target, rules.costs, _partitions(trials, rules), speakers)
    results = list(measurer.results(ALL, slice(None)))
    for row in results:
        is_rate = row.metric == "eer" and row.system in scores
        if is_rate and looks_reversed(scores[row.system], is_target, row.value):
            cure = "if these are distances, negate them, since targets must score higher"
            log.warning("%s: the sign looks reversed: %s", paths[row.system], cure)
    results += [row for name, rows in sets.items() for row in measurer.results(name, rows)]
    count = None if speakers is None else len(np.unique(speakers[:, is_target]))
    return Evaluation(results, rules, scores, is_target, count)


@dataclass(frozen=True)
class _Measurer:
    scores: Mapping[str, Array]
    is_target: Array
    costs: Costs
    partitions: Array | None
    speakers: Array | None

    def results(self, name: str, rows: Array | slice) -> Iterator[Result]:
        is_target, weights = self.is_target[rows], None
        if self.partitions is not None:
            weights = equalising_weights(self.partitions[rows], is_target)
        if self.speakers is None:
            for system, scores in self.scores.items():
                values = measure(scores[rows], is_target, self.costs, weights)
                yield from (Result(TASK, name, system, *each) for each in values.items())
            return
        bootstrap = Bootstrap(is_target, self.speakers[0, rows], self.speakers[1, rows], weights)
        first, *others = figures = {
            system: detection_figures(scores[rows], bootstrap, self.costs)
            for system, scores in self.scores.items()
        }
        estimates = {
            s: {m: each.estimate() for m, each in own.items()} for s, own in figures.items()
        }
        estimates |= {f"{s} minus {first}": differences(figures[s], figures[first]) for s in others}
        for system, own in estimates.items():
            yield from (Result(TASK, name, system, metric, *each) for metric, each in own.items())


def _rules(costs: str | Costs | Rules) -> Rules:
    if not isinstance(costs, str):
        return Rules(costs) if isinstance(costs, Costs) else costs
    if costs not in RULES:
        raise VoxcueError(f"no costs are named '{costs}': give one of {', '.join(RULES)}")
    return RULES[costs]


def _counted(rules: Rules, key: Path) -> tuple[Trials, Array, Rules]:
    """The trials that count, and the rules as far as the key has their columns."""
    trials, is_target = read_key(key)
    only = {name: value for name, value in rules.only.items() if name in trials.conditions}
    partitions = [name for name in rules.partitions if name in trials.conditions]
    counted = [Words.of(trials.conditions[name]).among({value}) for name, value in only.items()]
    if SAME_PHONE in partitions:  # NIST counts no nontargets from the target's own phone
        counted.append(is_target | ~Words.of(trials.conditions[SAME_PHONE]).among({"y"}))
    if counted:
        chosen = np.all(counted, axis=0)
        if len(np.unique(is_target[chosen])) < 2:
            raise VoxcueError(
                f"{key} lacks targets or nontargets that these costs count "
                f"({examples([f'{name} {x}' for name, x in only.items()])}): choose other costs"
            )
        trials, is_target = trials.only(chosen), is_target[chosen]
    return trials, is_target, Rules(rules.costs, partitions, only)


def _named(files: Sequence[str | os.PathLike[str]]) -> dict[str, Path]:
    paths = {Path(file).stem: Path(file) for file in files}
    return paths if len(paths) == len(files) else {os.fspath(file): Path(file) for file in files}


def _partitions(trials: Trials, rules: Rules) -> Array | None:
    """A number per trial."""
    numbers: Array = np.zeros(1, int)
    for column in (Words.of(trials.conditions[name]) for name in rules.partitions):
        numbers = numbers * len(column.words) + column.rows
    return np.unique(numbers, return_inverse=True)[1] if rules.partitions else None


def _conditions(
    trials: Trials, is_target: Array, names: Sequence[str], key: object
) -> Iterator[tuple[str, Array]]:
    """A condition with trials of one class, such as the same phone, meets all of the other."""
    for name in map(str.lower, names):
        if name not in trials.conditions:
            known = ", ".join(trials.conditions) or "only ids and labels"
            raise VoxcueError(f"{key} has no condition column '{name}': it has {known}")
        values, rows = Words.of(trials.conditions[name])
        if len(values) > MOST_CONDITIONS:
            raise VoxcueError(
                f"{key} has {len(values)} values in column {name}: "
                f"group them into {MOST_CONDITIONS} or fewer"
            )
        for number in np.flatnonzero(np.bincount(rows)):
            own, title = rows == number, f"{name}={values[number]}"
            if is_target[own].all():
                own, title = own | ~is_target, f"{title} against all nontargets"
            elif not is_target[own].any():
                own, title = own | is_target, f"{title} against all targets"
            yield title, own
