"""The few results that sum a run up."""

from collections import Counter
from collections.abc import Iterator, Sequence

from voxcue.evaluation.results import Result
from voxcue.report.figures import PERCENTAGES, interval, number, title
from voxcue.report.run import DEFAULT_SYSTEM, SYNTHETIC, Run, grouped, reported_sets

MOST_SETS = 4
MOST_POINTS_APART = 2
MAIN_COSTS = ("min_dcf", "act_dcf", "cllr")


def main_results(results: Sequence[Result]) -> list[Result]:
    """A task's main rate, for its default system, in its first few sets."""
    by_metric = grouped(results, lambda result: result.metric)
    if _flatters(by_metric.get("eer", []), by_metric.get("accuracy", [])):
        del by_metric["eer"]
    rates = next((by_metric[metric] for metric in PERCENTAGES if metric in by_metric), [])
    rates = [result for result in rates if result.system == DEFAULT_SYSTEM] or rates
    return [r for name in reported_sets(rates)[:MOST_SETS] for r in rates if r.set == name]


def _flatters(eers: Sequence[Result], accuracies: Sequence[Result]) -> bool:
    """An EER assumes the best threshold, which a detector's own decisions may be far from."""
    wrong = {r.set: 100 - r.value for r in accuracies if r.system == DEFAULT_SYSTEM}
    main = [r for r in eers if r.system == DEFAULT_SYSTEM and r.set in reported_sets(eers)[:1]]
    return any(wrong.get(r.set, 0) > 2 * r.value + MOST_POINTS_APART for r in main)


def floors(run: Run) -> Iterator[str]:
    """An accuracy means little without the share of the commonest class."""
    for label in run.labels:
        for main in main_results(run.tasks.get(label, []))[:1]:
            sizes: Counter[str] = Counter()
            for row in run.rows(f"exp/tasks/{label}/confusions.tsv"):
                if (row["set"], row["system"]) == (main.set, main.system):
                    sizes[row["truth"]] += int(row["count"])
            for name, size in sizes.most_common(1):
                yield (
                    f"{label}: {main.set} has {sizes.total()} recordings in {len(sizes)} classes, "
                    f"and always answering '{name}' is {size / sizes.total():.0%} right."
                )


def headline(run: Run) -> str:
    """Plain-text tables: the combinations and the best system, and then each other task."""
    tasks = dict(run.tasks)
    blocks = []
    if results := tasks.pop("verification", None):
        shown = [r for r in results if run.is_combination(r.system) or r.system == run.best_system]
        main = reported_sets(results)[0]
        size = f"\n{main} has {run.size_of(main)}." if run.size_of(main) else ""
        blocks.append(_verification(run.combinations_first(shown)) + size)
    others = [
        [result.task, result.set, result.system, title(result.metric), _figure(result)]
        for results in tasks.values()
        for result in main_results(results)[:1]
    ]
    if others:
        blocks.append(_aligned([["task", "set", "system", "metric", "value"], *others]))
    blocks += filter(None, ["\n".join(floors(run)), "\n".join(run.left_out)])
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
    return "\n".join(
        "  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines
    )
