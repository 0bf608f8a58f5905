"""What a run left in its work folder. Any of it may be absent."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from voxcue.engine.configuration import LABELS
from voxcue.evaluation.results import Result, read_results
from voxcue.spreadsheets import read_tsv

Row = dict[str, str]

DEFAULT_SYSTEM = "fused"
ANALYSIS, LEFT_OUT = "exp/verification/analysis", "exp/left_out.tsv"
SYNTHETIC = "The speech is synthetic: these figures say nothing about real speech."


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def settings(self) -> dict[str, Any]:
        path = self.folder / "settings.json"
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

    @cached_property
    def tasks(self) -> dict[str, list[Result]]:
        """Each task's results, verification first."""
        results = sorted(self.results("results.tsv"), key=lambda r: r.task != "verification")
        return grouped(results, lambda result: result.task)

    @cached_property
    def lists(self) -> dict[str, Row]:
        """Each trial list's numbers of speakers, targets and nontargets."""
        return {row["list"]: row for row in self.rows(f"{ANALYSIS}/lists.tsv")}

    @property
    def best_system(self) -> str:
        """The best single one on dev."""
        return next((row["best"] for row in self.lists.values()), "")

    @property
    def left_out(self) -> list[str]:
        return [f"Left out: {row['systems']} ({row['reason']})." for row in self.rows(LEFT_OUT)]

    @property
    def labels(self) -> list[str]:
        """Those that a run without trials was made for."""
        return self.settings.get("corpus", {}).get(LABELS, [])

    def size_of(self, name: str) -> str:
        template = "{speakers} speakers, {targets} target and {nontargets} nontarget trials"
        return template.format(**self.lists[name]) if name in self.lists else ""

    def results(self, name: str) -> list[Result]:
        return read_results(self.folder / name) if (self.folder / name).exists() else []

    def rows(self, name: str) -> list[Row]:
        """A tab-separated table with a header."""
        if not (self.folder / name).exists():
            return []
        rows = read_tsv(self.folder / name)
        header = next(rows, [])
        return [dict(zip(header, row, strict=False)) for row in rows]

    def is_combination(self, system: str) -> bool:
        """A single system that is joined from parts is none."""
        table = self.settings.get("combination", {}).get(system)
        return system == DEFAULT_SYSTEM or (table is not None and not table.get("system"))

    def combinations_first(self, results: Iterable[Result]) -> list[Result]:
        return sorted(
            results, key=lambda r: (r.system != DEFAULT_SYSTEM, not self.is_combination(r.system))
        )


def reported_sets(results: Iterable[Result]) -> list[str]:
    """The eval sets, or the others where there are none; the main one first."""
    names = sorted(dict.fromkeys(result.set for result in results), key=set_order)
    return [name for name in names if name.startswith("eval")] or names


def set_order(name: str) -> tuple[bool, bool]:
    is_main = name.endswith("-core") or name in ("matched", "all")
    return not name.startswith("eval"), not is_main


def grouped[T](items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    """In order of first appearance."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
