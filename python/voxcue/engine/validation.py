"""Checks a table against a dataclass, with pydantic, and says how to cure each fault."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Literal, NamedTuple, Union, cast, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from voxcue.engine.parts import fields_in, find_part, key_of, other_keys
from voxcue.engine.tables import ConfTable, Location, field_types
from voxcue.errors import VoxcueError, choices, nearest

LACKS = "it needs"
UNKNOWN = "unexpected_keyword_argument"
WORDS: Mapping[object, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    tuple: "a list",
    list: "a list",
    Sequence: "a list",
}


class Fault(NamedTuple):
    location: Location
    cure: str


def faults_in(
    kind: type, table: object, at: Location = (), others: Sequence[str] = ()
) -> list[Fault]:
    """`others` are keys that the table could have had beside the fields."""
    try:
        # As JSON, a table may stand for a dataclass and a list for a tuple, even in strict mode.
        _adapter(kind).validate_json(json.dumps(table, default=str), strict=True, extra="forbid")
    except ValidationError as invalid:
        errors = invalid.errors()
        misspelt = {error["loc"][:-1] for error in errors if error["type"] == UNKNOWN}
        faults = {
            tuple(fault.location): fault
            for error in errors
            if not (error["type"] == "missing" and error["loc"][:-1] in misspelt)
            for fault in [_explained(kind, error, at, others)]
        }
        return list(faults.values())
    except VoxcueError as error:  # from a __post_init__
        return [Fault(at, str(error))]
    except PydanticUserError as error:
        return [Fault(at, f"the fields of {kind.__name__} cannot be checked: {error.message}")]
    return []


def faults_in_part(base: type, table: ConfTable, at: Location) -> Iterator[Fault]:
    """Of a table that names an extractor or a back end."""
    key = key_of(base)
    if key not in table:
        if misspelt := nearest(key, table):
            yield Fault((*at, misspelt), f'no such setting; did you mean "{key}"?')
        else:
            yield Fault(at, f"{LACKS} `{key}`")
        return
    try:
        kind: type = find_part(base, str(table[key]))
    except VoxcueError as error:
        yield Fault((*at, key), str(error))
    else:
        yield from faults_in(kind, fields_in(base, table), at, other_keys(base))


@cache
def _adapter(kind: object) -> TypeAdapter[object]:
    return TypeAdapter(cast(type, kind))


def _explained(kind: object, error: ErrorDetails, at: Location, others: Sequence[str]) -> Fault:
    location = [*at]
    for key in error["loc"]:
        inner = _type_of(kind, key)
        if inner is None and error["type"] == UNKNOWN and isinstance(kind, type):
            known = [*field_types(kind), *others]
            return Fault([*location, key], f"no such setting; {choices(key, known)}")
        if inner is None:  # the rest names the members of a union
            return Fault(location, f"give {_in_words(kind)}")
        kind, location = inner, [*location, key]
    if error["type"] == "missing":
        return Fault(location[:-1], f"{LACKS} `{location[-1]}`, which is {_in_words(kind)}")
    if get_origin(kind) is Literal:
        return Fault(location, choices(error["input"], [each for each in get_args(kind) if each]))
    if error["type"].endswith("_type"):
        return Fault(location, f"give {_in_words(kind)}{_as_meant(kind, error['input'])}")
    if error["type"] == "too_short":
        return Fault(location, "the list may not be empty")
    return Fault(location, error["msg"].replace("Input should", "it must"))


def _type_of(kind: object, key: str | int) -> object:
    """Of a field or item, with None for one that `kind` does not have."""
    if isinstance(kind, type) and is_dataclass(kind):
        inner = field_types(kind).get(str(key))
    elif get_origin(kind) in (Union, UnionType) or not get_args(kind):
        return None
    else:
        inner = get_args(kind)[0 if isinstance(key, int) else -1]
    return get_args(inner)[0] if get_args(inner)[1:] == (NoneType,) else inner


def _in_words(kind: object) -> str:
    if get_origin(kind) in (Union, UnionType):
        return ", or ".join(dict.fromkeys(map(_in_words, get_args(kind))))
    if get_origin(kind) is Literal:
        return f"one of {', '.join(map(str, get_args(kind)))}"
    return WORDS.get(get_origin(kind) or getattr(kind, "__supertype__", kind), "a table")


def _as_meant(kind: object, value: object) -> str:
    """Such as false for "no", and ["gmm"] for "gmm"."""
    items = value.replace(",", " ").split() if isinstance(value, str) else [value]
    for meant in (value, items):
        with suppress(ValidationError, TypeError):
            return f"; did you mean {json.dumps(_adapter(kind).validate_python(meant))}?"
    return ""
