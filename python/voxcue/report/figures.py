"""Results as text, and as tables of one field against another."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from voxcue.evaluation.results import Result
from voxcue.report.markup import Content, table, tag
from voxcue.report.run import DEFAULT_SYSTEM

PERCENTAGES = {"eer": "EER %", "accuracy": "accuracy %", "wer": "WER %", "per": "phone error %"}
COSTS = {"min_dcf": "min DCF", "act_dcf": "actual DCF", "cllr": "Cllr", "min_cllr": "min Cllr"}
TITLES = PERCENTAGES | COSTS | {"count": "decisions", "rtf": "real-time factor"}


def title(metric: str) -> str:
    return TITLES.get(metric, metric)


def number(value: float, metric: str) -> str:
    if metric in PERCENTAGES:
        return f"{value:.2f}"
    if metric in COSTS:
        return f"{value:.3f}"
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def interval(result: Result) -> str:
    if result.low is None or result.high is None:
        return ""
    return f"[{number(result.low, result.metric)}, {number(result.high, result.metric)}]"


def pivot(
    caption: str,
    results: Sequence[Result],
    down: str,
    across: str,
    columns: Sequence[str] = (),
    corner: str = "",
) -> Element:
    """A row per value of the field `down`, and a column per value of `across` or in `columns`."""
    cells = {(getattr(result, down), getattr(result, across)): result for result in results}
    columns = columns or list(dict.fromkeys(column for _, column in cells))
    rows = [
        [_heading(down, name), *(_cell(cells.get((name, column))) for column in columns)]
        for name in dict.fromkeys(name for name, _ in cells)
    ]
    header = [title(column) if across == "metric" else column for column in columns]
    return table(caption, [corner or down, *header], rows)


def _heading(field: str, name: str) -> Content:
    if field == "metric":
        return title(name)
    return tag("b", name) if name == DEFAULT_SYSTEM else name


def _cell(result: Result | None) -> Content:
    if result is None:
        return ""
    return tag("span", number(result.value, result.metric), " ", tag("small", interval(result)))
