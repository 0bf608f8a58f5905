"""The few results that sum a run up."""

from collections.abc import Sequence

from voxcue.evaluation.results import Result
from voxcue.report.figures import PERCENTAGES, interval, number, title
from voxcue.report.run import DEFAULT_SYSTEM, SYNTHETIC, Run, grouped, reported_sets

MOST_SETS = 4
MAIN_COSTS = ("min_dcf", "act_dcf", "cllr")


def main_results(results: Sequence[Result]) -> list[Result]:
    """A task's main rate, for its default system, in its first few sets."""
    by_metric = grouped(results, lambda result: result.metric)
    rates = next((by_metric[metric] for metric in PERCENTAGES if metric in by_metric), [])
    rates = [result for result in rates if result.system == DEFAULT_SYSTEM] or rates
    return [r for name in reported_sets(rates)[:MOST_SETS] for r in rates if r.set == name]


def headline(run: Run) -> str:
    """Plain-text tables: every verification system, and then the other tasks."""
    tasks = dict(run.tasks)
    blocks = []
    if results := tasks.pop("verification", None):
        blocks.append(_verification(run.combinations_first(results)))
    others = [
        [result.task, result.set, result.system, title(result.metric), _figure(result)]
        for results in tasks.values()
        for result in main_results(results)
    ]
    if others:
        blocks.append(_aligned([["task", "set", "system", "metric", "value"], *others]))
    if blocks and run.settings.get("synthetic"):
        blocks.append(SYNTHETIC)
    return "\n\n".join(blocks) or "There are no results yet."


def _verification(results: Sequence[Result]) -> str:
    first, *others = reported_sets(results)[:MOST_SETS]
    rows = [
        ["system", f"{first} EER %", *map(title, MAIN_COSTS), *(f"{name} EER" for name in others)]
    ]
    for system, own in grouped(results, lambda result: result.system).items():
        found = {(result.set, result.metric): result for result in own}
        columns = [*((first, cost) for cost in MAIN_COSTS), *((name, "eer") for name in others)]
        figures = [number(found[key].value, key[1]) if key in found else "" for key in columns]
        error = found.get((first, "eer"))
        rows.append([system, _figure(error) if error else "", *figures])
    return _aligned(rows)


def _figure(result: Result) -> str:
    return f"{number(result.value, result.metric):>6} {interval(result)}"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
