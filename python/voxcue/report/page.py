"""report.html: one file, with no scripts, that needs nothing from the network."""

import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from voxcue import __version__
from voxcue.errors import examples
from voxcue.report.figures import interval, number, title
from voxcue.report.headline import floors, main_results
from voxcue.report.markup import Content, bar, folded, note, table, tag
from voxcue.report.run import SYNTHETIC, Run, grouped
from voxcue.report.tasks import task
from voxcue.report.verification import verification

STYLE = Path(__file__).with_name("page.css")
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
MOST_SKIPPED_IDS = 30


def page(run: Run) -> str:
    sections = [(name, content) for name, parts in _sections(run) if (content := list(parts))]
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=POLICY),
        tag("title", "voxcue report"),
        tag("style", STYLE.read_text(encoding="utf-8")),
    )
    links = (tag("a", name, href=f"#s{place}") for place, (name, _) in enumerate(sections))
    body = tag(
        "body",
        tag("h1", "voxcue report ", tag("small", f"release {__version__}")),
        *([tag("p", SYNTHETIC, class_="banner")] if run.settings.get("synthetic") else []),
        tag("nav", *links),
        tag("div", *_cards(run), class_="cards"),
        *map(note, [*floors(run), *run.left_out]),
        note(
            "Brackets hold 95% intervals, from a bootstrap over speakers."
            if run.tasks
            else "There are no results yet."
        ),
        *(
            tag("section", tag("h2", name), *content, id=f"s{place}")
            for place, (name, content) in enumerate(sections)
        ),
    )
    html = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{html}\n"


def _sections(run: Run) -> Iterator[tuple[str, Iterator[Element]]]:
    for name, results in run.tasks.items():
        is_verification = name == "verification"
        yield name, verification(run, results) if is_verification else task(run, name, results)
    yield "skipped recordings", _skipped(run)
    yield "stage times", _times(run)
    yield "settings", _settings(run)


def _cards(run: Run) -> Iterator[Element]:
    for name, results in run.tasks.items():
        for result in main_results(results)[:1]:
            yield tag(
                "div",
                tag("b", name),
                tag(
                    "strong",
                    number(result.value, result.metric),
                    " ",
                    tag("span", title(result.metric)),
                ),
                tag("span", interval(result)),
                tag("span", f"{result.system}, {result.set}"),
                tag("span", run.size_of(result.set) if name == "verification" else ""),
            )


def _skipped(run: Run) -> Iterator[Element]:
    causes = grouped(run.rows("skipped.tsv"), lambda r: f"{r['set']} {r['stream']} {r['reason']}")
    lines = [
        [
            *(rows[0][name] for name in ("set", "stream", "reason")),
            examples([row["id"] for row in rows], MOST_SKIPPED_IDS),
            str(len(rows)),
        ]
        for rows in causes.values()
    ]
    if lines:
        yield note("Systems that need the stream have no say on these. skipped.tsv lists them all.")
        yield table("", ["set", "stream", "reason", "recordings", "count"], lines, names=4)
    elif (run.folder / "skipped.tsv").exists():
        yield note("No recording was skipped.")


def _times(run: Run) -> Iterator[Element]:
    rows = run.rows("times.tsv")
    seconds = [float(row["seconds"]) for row in rows]
    lines: list[list[Content]] = [
        [row["stage"], row["title"], bar(f"{taken:.0f}", taken / max(*seconds, 1))]
        for row, taken in zip(rows, seconds, strict=True)
    ]
    if lines:
        caption = f"{sum(seconds) / 60:.1f} minutes in all"
        yield table(caption, ["stage", "title", "seconds"], lines, names=2)


def _settings(run: Run) -> Iterator[Element]:
    tables = {name: value for name, value in run.settings.items() if isinstance(value, dict)}
    general = {name: value for name, value in run.settings.items() if name not in tables}
    for name, values in [("general", general), *tables.items()]:
        lines = [[key, json.dumps(value, ensure_ascii=False)] for key, value in values.items()]
        if lines:
            yield folded(name, table("", ["setting", "value"], lines, names=2))
