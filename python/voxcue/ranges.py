"""Numbers with limits, for the fields of settings. A conf that breaks one is refused."""

from collections.abc import Callable
from typing import Annotated


class Limits:
    """Takes ge, gt, le, lt and min_length. Like pydantic's `Field`, which is slow to import."""

    def __init__(self, **limits: float) -> None:
        self.limits = limits

    def __get_pydantic_core_schema__(
        self, kind: object, schema_of: Callable[[object], dict[str, object]]
    ) -> dict[str, object]:
        return {**schema_of(kind), **self.limits}


Count = Annotated[int, Limits(ge=1)]
CountOrZero = Annotated[int, Limits(ge=0)]
Positive = Annotated[float, Limits(gt=0)]
NonNegative = Annotated[float, Limits(ge=0)]
Share = Annotated[float, Limits(ge=0, le=1)]
Probability = Annotated[float, Limits(gt=0, lt=1)]
Rate = Annotated[int, Limits(ge=1000, le=192000)]
"""In hertz."""
