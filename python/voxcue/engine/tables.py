"""Settings as TOML and JSON hold them, and the dataclasses that are built from them.

Building takes no validation library, so that jobs and commands start quickly. It is for tables that
`validation` has passed.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache
from typing import cast, get_args, get_type_hints

ConfTable = Mapping[str, object]
Location = Sequence[str | int]
"""The keys that lead to a setting."""


@cache
def field_types(kind: type) -> dict[str, object]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def built[T](kind: type[T], table: ConfTable) -> T:
    """The dataclass `kind` with a table's values: lists as tuples, and inner tables built too."""
    return cast(T, _built(kind, table))


def _built(kind: object, value: object) -> object:
    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, Mapping):
        return value
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        types = field_types(kind)
        return kind(**{key: _built(types.get(key), item) for key, item in value.items()})
    *_, of_items = None, *get_args(kind)
    return {key: _built(of_items, item) for key, item in value.items()}
