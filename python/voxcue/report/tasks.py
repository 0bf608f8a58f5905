"""A section for any task but verification: its results, and what else its folder holds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from voxcue.evaluation.results import Result
from voxcue.report import plots
from voxcue.report.figures import pivot, title
from voxcue.report.markup import Content, folded, note, side_by_side, table, tag
from voxcue.report.run import DEFAULT_SYSTEM, Row, Run, grouped

WIDEST_TABLE = 7
BEST_SUBSETS_PER_SIZE = 4
LARGEST_MATRIX = 30


def task(run: Run, name: str, results: Sequence[Result]) -> Iterator[Element]:
    results = run.combinations_first(results)
    yield from _result_tables(results)
    errors = [result for result in results if result.metric == "eer"]
    if len({r.set for r in errors}) > 1 and len({r.system for r in errors}) > 2:
        yield plots.eer_by_system(f"{name}: EER by system and protocol", errors)
    for file, heading, show in (
        ("subsets", "Subsets of the systems", _subsets),
        ("confusions", "Confusions", _confusions),
        ("groups", "By group", _groups),
        ("perplexities", "Perplexities", _perplexities),
    ):
        if shown := list(show(run.rows(f"exp/tasks/{name}/{file}.tsv"))):
            yield from (tag("h3", heading), *shown)


def _result_tables(results: Sequence[Result]) -> Iterator[Element]:
    """A table per metric that compares systems, then one for the rest of each system's."""
    rest = []
    for metric, own in grouped(results, lambda result: result.metric).items():
        if len({result.system for result in own}) > 1:
            yield _against_sets(title(metric), own, "system")
        else:
            rest += own
    for system, own in grouped(rest, lambda result: result.system).items():
        yield _against_sets(system, own, "metric")


def _against_sets(caption: str, results: Sequence[Result], field: str) -> Element:
    sets, others = {r.set for r in results}, {getattr(r, field) for r in results}
    if len(sets) > max(WIDEST_TABLE, len(others)):
        return pivot(caption, results, "set", field)
    return pivot(caption, results, field, "set")


def _subsets(rows: Sequence[Row]) -> Iterator[Element]:
    """The nativeness paper's table 2."""
    tables = []
    for protocol, own in grouped(rows, lambda row: row["set"]).items():
        own.sort(key=lambda row: (int(row["size"]), float(row["eer"])))
        lines = [
            [size, row["systems"].replace("+", " + "), f"{float(row['eer']):.2f}"]
            for size, ranked in grouped(own, lambda row: row["size"]).items()
            for row in ranked[:BEST_SUBSETS_PER_SIZE]
        ]
        tables.append(table(protocol, ["size", "systems", "EER %"], lines, names=2))
    if tables:
        yield note(
            "The best few of each size, joined by a perceptron trained in two folds of the test "
            "population. Since it sees that population's labels, it serves this table alone."
        )
        yield side_by_side(tables)


def _confusions(rows: Sequence[Row]) -> Iterator[Element]:
    matrices = []
    for protocol, own in grouped(_of_main_system(rows), lambda row: row["set"]).items():
        counts = {(row["truth"], row["decision"]): int(row["count"]) for row in own}
        classes = sorted({name for pair in counts for name in pair}, key=lambda n: (not n, n))
        caption = f"{own[0]['system']}, {protocol}"
        if len(classes) > LARGEST_MATRIX:
            matrices.append(folded(caption, _commonest_errors(counts)))
            continue
        lines: list[list[Content]] = [
            [truth, *_shaded([counts.get((truth, decision), 0) for decision in classes])]
            for truth in sorted({truth for truth, _ in counts})
        ]
        matrix = table(caption, ["", *(name or "(none)" for name in classes)], lines)
        matrices.append(matrix if len(classes) <= WIDEST_TABLE else folded(caption, matrix))
    if matrices:
        yield note("A row per true class and a column per decision.")
        yield side_by_side(matrices)


def _commonest_errors(counts: Mapping[tuple[str, str], int]) -> Element:
    errors = Counter({pair: count for pair, count in counts.items() if pair[0] != pair[1]})
    lines = [
        [truth, decision or "(none)", str(count)]
        for (truth, decision), count in errors.most_common(LARGEST_MATRIX)
    ]
    return table("the commonest errors", ["class", "decision", "count"], lines, names=2)


def _shaded(counts: Sequence[int]) -> Iterator[Element]:
    for count in counts:
        share = count / max(sum(counts), 1)
        yield tag("span", str(count), class_="shaded", style=f"--share:{share:.2f}")


def _groups(rows: Sequence[Row]) -> Iterator[Element]:
    for caption, own in grouped(rows, _group_caption).items():
        results = [
            Result("", f"{r['group']} ({r['count']})", r["system"], r["metric"], float(r["value"]))
            for r in own
        ]
        corner = f"{own[0]['column']} (count)"
        yield folded(caption, pivot("", results, "set", "system", corner=corner))


def _group_caption(row: Row) -> str:
    return f"{title(row['metric'])} by {row['column']}, {row['set']}"


def _perplexities(rows: Sequence[Row]) -> Iterator[Element]:
    for caption, own in grouped(rows, lambda row: f"{row['system']}, {row['set']}").items():
        results = [Result("", r["speech"], r["model"], "", float(r["perplexity"])) for r in own]
        yield folded(caption, pivot("", results, "set", "system", corner="speech \\ model"))


def _of_main_system(rows: Sequence[Row]) -> Sequence[Row]:
    by_system = grouped(rows, lambda row: row["system"])
    return by_system.get(DEFAULT_SYSTEM) or next(iter(by_system.values()), [])
