"""The speaker verification section: the SRE08 paper's tables, and the plots of the scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from voxcue.arrays import Array
from voxcue.corpus.scores import read_scores
from voxcue.corpus.trials import read_key
from voxcue.evaluation.results import Result
from voxcue.report import plots
from voxcue.report.figures import pivot
from voxcue.report.markup import Content, bar, folded, note, side_by_side, table, tag
from voxcue.report.run import ANALYSIS, DEFAULT_SYSTEM, Run, grouped, reported_sets, set_order

MOST_SHOWN_LISTS = 6


@dataclass(frozen=True)
class ScoredList:
    name: str
    is_target: Array
    scores: dict[str, Array]
    """The combinations, the default one first, and then the best single system."""


def verification(run: Run, results: Sequence[Result]) -> Iterator[Element]:
    results = run.combinations_first(results)
    by_list = grouped(results, lambda result: result.set)
    reported = reported_sets(results)
    yield note("Costs are SRE08's. Combinations, listed first, are trained on dev.")
    columns = ["list", "speakers", "targets", "nontargets"]
    if sizes := [
        [run.lists[name][c] for c in columns] for name in sorted(run.lists, key=set_order)
    ]:
        yield table("Trial lists", columns, sizes)
    errors = [result for result in results if result.metric == "eer"]
    yield pivot("EER % by trial list", errors, "system", "set", reported)
    for name in sorted(by_list, key=set_order):
        yield folded(f"Every metric on {name}", pivot(name, by_list[name], "system", "metric"))
    yield from _side_information(run)
    yield from _worth(run)
    yield from _gains(run)

    systems = [name for name in grouped(results, lambda r: r.system) if run.is_combination(name)]
    systems += filter(None, [run.best_system])
    lists = [one for name in reported[:MOST_SHOWN_LISTS] for one in _read(run, name, systems)]
    if lists:
        yield tag("h3", "DET curves")
        yield note(
            f"The combinations, and {run.best_system}: the single system that is best on dev."
        )
        yield side_by_side(plots.det_curves(one.name, one.scores, one.is_target) for one in lists)
        yield from _calibration(run, lists)
        yield from _histograms(run, lists[0])


def _side_information(run: Run) -> Iterator[Element]:
    rows = run.rows(f"{ANALYSIS}/side_information.tsv")
    results = [
        Result(
            *(row["task"], row["set"], f"{row['system']}: {row['side_information']}"),
            *(row["metric"], float(row["value"])),
            *(float(row[end]) if row[end] else None for end in ("low", "high")),
        )
        for row in rows
    ]
    by_list = grouped(results, lambda result: result.set)
    for place, name in enumerate(sorted(by_list, key=set_order)):
        figures = pivot(name, by_list[name], "system", "metric", corner="system: side information")
        if place == 0:
            yield from (tag("h3", "With and without side information"), figures)
        else:
            yield folded(f"The same on {name}", figures)


def _worth(run: Run) -> Iterator[Element]:
    rows = run.rows(f"{ANALYSIS}/worth.tsv")
    if not rows:
        return
    gains = {row["system"]: float(row["cllr_without"]) - float(row["cllr_with"]) for row in rows}
    largest = max(*gains.values(), 1e-9)
    lines: list[list[Content]] = [
        [
            row["system"],
            *(f"{float(row[name]):.3f}" for name in ("weight", "cllr_without", "cllr_with")),
            bar(f"{gains[row['system']]:+.3f}", gains[row["system"]] / largest),
        ]
        for row in sorted(rows, key=lambda row: -gains[row["system"]])
    ]
    yield tag("h3", "What each system is worth")
    yield note("A gain near zero means that the other systems already say the same.")
    header = ["system", "weight", "Cllr without it", "Cllr with it", "gain"]
    yield table(f"In {DEFAULT_SYSTEM}, on dev", header, lines)


def _gains(run: Run) -> Iterator[Element]:
    by_list = grouped(run.results(f"{ANALYSIS}/gains.tsv"), lambda result: result.set)
    if by_list:
        yield tag("h3", "What combining adds to the best system")
        yield note("The differences are paired. One whose interval holds zero may be chance.")
    for name in sorted(by_list, key=set_order)[:MOST_SHOWN_LISTS]:
        yield pivot(name, by_list[name], "system", "metric")


def _read(run: Run, name: str, systems: Sequence[str]) -> Iterator[ScoredList]:
    """The list, if its key and any of these systems' scores are there."""
    key = run.folder / "data/trials" / f"{name}.trials"
    paths = {system: run.folder / "scores" / name / f"{system}.scores" for system in systems}
    paths = {system: path for system, path in paths.items() if path.exists()}
    if paths and key.exists():
        trials, is_target = read_key(key)
        yield ScoredList(name, is_target, {s: read_scores(p, trials) for s, p in paths.items()})


def _calibration(run: Run, lists: Sequence[ScoredList]) -> Iterator[Element]:
    images = [
        plots.calibration(f"{system} on {one.name}", one.scores[system], one.is_target)
        for one in lists
        if run.is_combination(system := next(iter(one.scores)))
    ]
    if images:
        yield tag("h3", "Calibration")
        yield note("The gap between the lines is what miscalibration costs; 1 is not listening.")
        yield side_by_side(images)


def _histograms(run: Run, one: ScoredList) -> Iterator[Element]:
    """The best single system beside the default combination, for each kind of category."""
    kinds = _categories(run, one) or {"": {"all trials": np.ones_like(one.is_target)}}
    systems = list(one.scores)
    yield tag("h3", f"Scores by category, on {one.name}")
    yield note("Targets are solid and nontargets dashed. One threshold needs them to line up.")
    for title, categories in kinds.items():
        yield side_by_side(
            plots.histograms(f"{system} {title}", one.scores[system], one.is_target, categories)
            for system in dict.fromkeys([systems[-1], systems[0]])
        )


def _categories(run: Run, one: ScoredList) -> dict[str, dict[str, Array]]:
    """For each kind of side information that varies, which trials fall in each category."""
    path = run.folder / ANALYSIS / "categories" / f"{one.name}.tsv"
    if not path.exists():
        return {}
    kinds = pd.read_csv(path, sep="\t", dtype="category", na_filter=False, skip_blank_lines=False)
    return {
        f"by {kind}": {name or "unknown": (column == name).to_numpy() for name in names}
        for kind, column in kinds.items()
        if len(names := column.cat.categories) > 1 and len(column) == len(one.is_target)
    }
