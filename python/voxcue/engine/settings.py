"""The resolved configuration, and the objects that its tables describe."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from voxcue.errors import VoxcueError
from voxcue.extractor import External, Extractor, ModelOf, OptionalStream, Stream

T = TypeVar("T")

TRAINING_KEYS = ("train_on", "where")
PACKAGES = {
    "Extractor": "voxcue.",
    "Verifier": "voxcue.verification.backends.",
    "Classifier": "voxcue.classification.backends.",
}


def instantiate(base: type[T], table: Mapping[str, Any], place: str, key: str = "backend") -> T:
    """Make the subclass of `base` that `table[key]` names, with the other keys as its fields."""
    name = str(table.get(key, ""))
    package = PACKAGES[base.__name__]
    module, _, attribute = (package + name).rpartition(".")
    try:
        # A pack's settings come from anyone, and importing __main__ would run it.
        kind = None if "__" in name else getattr(import_module(module), attribute, None)
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("voxcue"):
            raise
        kind = None
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise VoxcueError(f"{place}: {key} '{name}' is no {base.__name__} of this release")
    return filled(kind, {k: v for k, v in table.items() if k != key}, place)


def filled(kind: type[T], table: Mapping[str, Any], place: str) -> T:
    """The dataclass `kind` with a table's values, checked."""
    assert dataclasses.is_dataclass(kind)
    values = {k: tuple(v) if isinstance(v, list) else v for k, v in table.items()}
    fields = {field.name: field for field in dataclasses.fields(kind)}
    for setting, value in values.items():
        if setting not in fields:
            raise VoxcueError(f"{place}: no setting '{setting}'; it has {', '.join(fields)}")
        _check_type(value, fields[setting].type, f"{place}: {setting}")
    try:
        return kind(**values)
    except TypeError as error:
        raise VoxcueError(f"{place}: {error}") from None


def _check_type(value: object, wanted: object, place: str) -> None:
    accepted: dict[object, tuple[type, ...]] = {int: (int,), float: (int, float), bool: (bool,)}
    if wanted in accepted and type(value) not in accepted[wanted]:
        raise VoxcueError(f"{place} must be of type {accepted[wanted][-1].__name__}: {value!r}")


def stream_of(name: str) -> str:
    """`whisper` for `whisper.words`."""
    return name.partition(".")[0]


def part_of(name: str) -> str:
    return name.partition(".")[2] or "value"


def fields_of(extractor: Extractor, *kinds: object) -> dict[str, str]:
    """An extractor's settings of these kinds (Stream, ModelOf, ...) that are not empty."""
    hints = get_type_hints(type(extractor))
    values = {field.name: getattr(extractor, field.name) for field in dataclasses.fields(extractor)}
    return {name: value for name, value in values.items() if hints[name] in kinds and value}


def named(extractor: Extractor, *kinds: object) -> list[str]:
    return list(fields_of(extractor, *kinds).values())


@dataclass(frozen=True)
class Settings:
    raw: Mapping[str, Any]

    @classmethod
    def load(cls, path: Path) -> "Settings":
        return cls(json.loads(path.read_text(encoding="utf-8")))

    def __getitem__(self, key: str) -> Any:
        return self.raw[key]

    def get(self, dotted: str, default: Any = None) -> Any:
        found: Any = self.raw
        for key in dotted.split("."):
            if not isinstance(found, Mapping) or key not in found:
                return default
            found = found[key]
        return found

    def table(self, kind: str, name: str) -> Mapping[str, Any]:
        tables = self.raw.get(kind, {})
        if name not in tables:
            raise VoxcueError(f"no {kind} is named '{name}'; there are: {', '.join(tables)}")
        return tables[name]

    @property
    def systems(self) -> list[str]:
        """The systems that are switched on."""
        return list(self.raw["systems"])

    def extractor(self, stream: str) -> Extractor:
        table = {k: v for k, v in self.table("stream", stream).items() if k not in TRAINING_KEYS}
        return instantiate(Extractor, table, f"[stream.{stream}]", key="extractor")

    def upstream(self, names: Iterable[str]) -> list[str]:
        """These streams and all that they are made from, each after its inputs."""
        order: dict[str, None] = {}

        def visit(stream: str, path: tuple[str, ...]) -> None:
            if stream in path:
                raise VoxcueError(f"streams are made from each other: {' <- '.join(path)}")
            if stream not in order:
                for name in named(self.extractor(stream), Stream, OptionalStream, ModelOf):
                    visit(stream_of(name), (*path, stream))
                order[stream] = None

        for name in names:
            visit(stream_of(name), ())
        return list(order)

    def externals(self, names: Iterable[str]) -> list[str]:
        """The files and folders that these streams need, directly or not."""
        return [p for s in self.upstream(names) for p in named(self.extractor(s), External)]

    def representations(self, system: str) -> list[str]:
        """A system's representation, or one for each gender."""
        representation = self.table("system", system)["representation"]
        return [representation] if isinstance(representation, str) else [*representation.values()]
