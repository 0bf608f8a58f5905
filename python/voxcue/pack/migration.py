"""Brings a pack of an earlier format up to date as it is opened. Its folder is never changed.

A step rewrites the pack's JSON documents, by their paths in it. To change the format, add a step
under the last released format, and a stored pack of the new one to tests/pack.
"""

from collections.abc import Callable, Iterator
from typing import Any

from voxcue.engine.former_names import FORMER_NAMES

FORMAT = 2

Document = dict[str, Any]
Documents = dict[str, Document]


def migrate(documents: Documents) -> None:
    for version in range(documents["pack.json"]["format"], FORMAT):
        for step in STEPS[version]:
            step(documents)


def part_tables(documents: Documents) -> Iterator[Document]:
    """Each table that names an extractor or a back end."""
    settings = documents["pack.json"]["settings"]
    yield from settings["stream"].values()
    for system in settings["system"].values():
        yield from (system[key] for key in ("verify", "classify") if system.get(key))
    yield from (system["classify"] for _, system in detector_systems(documents))


def detector_systems(documents: Documents) -> Iterator[tuple[str, Document]]:
    for path, document in documents.items():
        if path.endswith("/detector.json"):
            yield from ((path, system) for system in document["systems"])


def _short_names(documents: Documents) -> None:
    """A part that a user added to the package keeps its name, and is found by it."""
    for table in part_tables(documents):
        key = "extractor" if "extractor" in table else "backend"
        table[key] = FORMER_NAMES.get(table[key], table[key])


def _whole_systems(documents: Documents) -> None:
    """Each system now holds the defaults of [verification] itself. None had these three."""
    settings = documents["pack.json"]["settings"]
    defaults = {"symmetric": False, "conditions": "", "covered": 1, **settings.pop("verification")}
    settings["system"] = {name: defaults | own for name, own in settings["system"].items()}


def _mllr_prior(documents: Documents) -> None:
    """The batched estimator, which was not the default, took `backoff` for what is its prior."""
    for table in documents["pack.json"]["settings"]["stream"].values():
        if table["extractor"] == "mllr" and table.setdefault("batched", False):
            table.update(prior_frames=table.get("backoff", 200), backoff=0)


def _combiner_options(documents: Documents) -> None:
    """A combiner now names its systems. Dev's size was not kept, so ratios stay unbounded."""
    if fusion := documents.get("fusion.json"):
        fusion.update(bounds={}, caution={})
        for combiner in fusion["combinations"].values():
            combiner.update(systems=combiner["combiners"][0]["systems"], penalties={})


def _unpadded_whisper(documents: Documents) -> None:
    """Its probes learnt from windows without the padding that is now the default."""
    for table in documents["pack.json"]["settings"]["stream"].values():
        if table["extractor"] == "encoder":
            table.setdefault("pad_to", 0)


STEPS: dict[int, list[Callable[[Documents], None]]] = {
    1: [_short_names, _whole_systems, _mllr_prior, _combiner_options, _unpadded_whisper],
}
"""From each format to the next, in order."""
