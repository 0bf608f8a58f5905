"""The figures of verification: every system's, and what each technique adds to a combination."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import Categories, is_foreign
from voxcue.combination.combiner import Combiner
from voxcue.combination.evidence import Bounds
from voxcue.combination.fusion import DEFAULT, Fusion
from voxcue.combination.regression import CombinerOptions
from voxcue.combination.selection import cllr, cross_fit
from voxcue.combination.trials import ScoredTrials
from voxcue.engine.jobs import Jobs
from voxcue.evaluation.intervals import detection_difference, detection_intervals
from voxcue.evaluation.results import Result, write_results
from voxcue.files import write_text, write_tsv
from voxcue.spreadsheets import tsv_lines
from voxcue.verification.sides import KINDS

TASK = "verification"


@dataclass(frozen=True)
class Analysis:
    fusion: Fusion
    dev: ScoredTrials
    lists: Mapping[str, ScoredTrials]
    """Every trial list that has a key. Like dev's, its ratios are not yet bounded."""
    dev_lists: Set[str]
    jobs: Jobs

    def write(self, folder: Path) -> None:
        write_results(folder / "results.tsv", self._results())
        write_tsv(
            folder / "lists.tsv",
            ("list", "speakers", "targets", "nontargets", "best"),
            self._sizes(),
        )
        header = ("side_information", *Result._fields)
        write_tsv(folder / "side_information.tsv", header, self._side_information())
        write_tsv(
            folder / "worth.tsv", ("system", "weight", "cllr_without", "cllr_with"), self._worth()
        )
        write_results(folder / "gains.tsv", self._gains())
        for stem, trials in self.lists.items():
            kinds = [k for k in KINDS if any(k in cell for cell in trials.categories.cells)]
            cells = [[cell.get(kind, "") for kind in kinds] for cell in trials.categories.cells]
            names, *lines = tsv_lines(kinds, cells).splitlines(keepends=True)
            text = names + "".join(np.array(lines, object)[trials.categories.cell])
            write_text(folder / "categories" / f"{stem}.tsv", text)

    @property
    def _eval_lists(self) -> dict[str, ScoredTrials]:
        return {stem: trials for stem, trials in self.lists.items() if stem not in self.dev_lists}

    @cached_property
    def _best(self) -> str:
        """The single system of lowest Cllr on dev: the one that "best" means throughout."""
        singles = self.fusion.combinations[DEFAULT].options.systems
        return min(singles, key=lambda name: cllr(self.dev.scores[name], self.dev.is_target))

    def _trust(self, name: str, trials: ScoredTrials) -> Array:
        return self.fusion.trust(name, trials.scores, trials.categories)

    def _sizes(self) -> Iterator[tuple[object, ...]]:
        for stem, trials in self.lists.items():
            speakers, targets = len(np.unique(trials.speakers)), int(trials.is_target.sum())
            yield stem, speakers, targets, len(trials.is_target) - targets, self._best

    def _results(self) -> Iterator[Result]:
        calls = [
            (stem, name, self.fusion.bounded(name, trials.scores[name]), replace(trials, scores={}))
            for stem, trials in self.lists.items()
            for name in self.fusion.names
        ]
        for results in self.jobs.map("measure", _measured, calls):
            yield from results

    def _side_information(self) -> Iterator[tuple[object, ...]]:
        """Each named set with no side information, then with one more kind a row."""
        calls = []
        for name, combiner in self.fusion.combinations.items() if self._eval_lists else ():
            options = combiner.options
            names = self.dev.categories.names(options.side_information)
            varying = {
                n.partition("=")[0] for n in (*names, *options.measures(self.dev.categories))
            }
            kinds = [kind for kind in options.side_information if kind in varying]
            lists = {s: (t, self._trust(name, t)) for s, t in self._eval_lists.items()}
            for count in range(len(kinds) + 1):
                some = replace(options, side_information=kinds[:count])
                label = "+".join(kinds[:count]) or "none"
                if label.endswith("language"):
                    calls.append((f"{label} (2 classes)", name, some, self.dev, lists, True))
                calls.append((label, name, some, self.dev, lists, False))
        for rows in self.jobs.map("side_information", _with_side_information, calls):
            yield from rows

    def _worth(self) -> Iterator[tuple[object, ...]]:
        """The default combination's cross-fitted cost on dev, without each of its systems."""
        options = replace(self.fusion.combinations[DEFAULT].options, families=())
        if len(options.systems) > 1:
            fewer = [[s for s in options.systems if s != left] for left in (None, *options.systems)]
            calls = [(replace(options, systems=systems), self.dev) for systems in fewer]
            with_all, *without = self.jobs.map("worth", _held_out_cost, calls)
            weights = self.fusion.combinations[DEFAULT].regressions[0].weights[0]
            for system, weight, cost in zip(options.systems, weights, without, strict=False):
                yield system, weight, cost, with_all

    def _gains(self) -> Iterator[Result]:
        """The default combination against its best system alone, with paired intervals."""
        options = self.fusion.combinations[DEFAULT].options
        best = self._best
        alone = Combiner.train(replace(options, systems=[best]), self.dev)
        for stem, trials in self._eval_lists.items():
            baseline, fused = (
                np.nan_to_num(self.fusion.bounded(DEFAULT, ratios))
                for ratios in (
                    alone.apply(trials.scores, trials.categories, self._trust(best, trials)),
                    trials.scores[DEFAULT],
                )
            )
            yield from _measured(stem, f"{best} with side information", baseline, trials)
            gains = detection_difference(fused, baseline, trials.is_target, *trials.speakers.T)
            for metric, estimate in gains.items():
                yield Result(TASK, stem, f"{DEFAULT} minus that", metric, *estimate)


def _measured(stem: str, system: str, ratios: Array, trials: ScoredTrials) -> list[Result]:
    estimates = detection_intervals(np.nan_to_num(ratios), trials.is_target, *trials.speakers.T)
    return [Result(TASK, stem, system, metric, *each) for metric, each in estimates.items()]


def _with_side_information(
    label: str,
    name: str,
    options: CombinerOptions,
    dev: ScoredTrials,
    lists: Mapping[str, tuple[ScoredTrials, Array]],
    two_languages: bool,
) -> list[tuple[object, ...]]:
    def categories(trials: ScoredTrials) -> Categories:
        cells = [
            {**cell, "language": "other"} if two_languages and is_foreign(cell) else cell
            for cell in trials.categories.cells
        ]
        return replace(trials.categories, cells=cells)

    combiner = Combiner.train(options, replace(dev, categories=categories(dev)))
    bounds = Bounds.of(dev)
    return [
        (label, *result)
        for stem, (trials, trust) in lists.items()
        for ratios in [combiner.apply(trials.scores, categories(trials), trust)]
        for result in _measured(stem, name, bounds.apply(ratios), trials)
    ]


def _held_out_cost(options: CombinerOptions, dev: ScoredTrials) -> float:
    return cllr(cross_fit(options, dev), dev.is_target)
