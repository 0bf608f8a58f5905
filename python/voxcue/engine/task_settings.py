"""The tables of classification: `[task.NAME]` with its protocols, and `[derived.NAME]`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from voxcue.ranges import Count, CountOrZero, Limits, NonNegative, Positive

Selection = Mapping[str, str | float | tuple[str | float, ...]]
"""For each column, the value or values that a row must have."""
Folds = Annotated[int, Limits(ge=2)]
Channels = Annotated[tuple[Literal["tel", "far", "noise"], ...], Limits(min_length=1)]
CopyKinds = Annotated[tuple[Literal["clean", "tel", "far", "noise"], ...], Limits(min_length=1)]


@dataclass(frozen=True)
class Protocol:
    train: Selection | None = None
    """Without it, the rows are tested in folds."""
    test: Selection = field(default_factory=dict)
    """Copies, and the sets in `also`, are tested only if this names their set."""
    within: Selection = field(default_factory=dict)
    each: str = ""
    """A column: train and test within each of its values, and pool the decisions."""
    per: str = ""
    """A column: one decision for each of its values."""
    join: NonNegative = 0.0
    """Seconds: one decision for each run of a class's test rows that is about this long."""
    by: tuple[str, ...] = ()
    """Columns to break the figures down by."""
    subsets: str = ""
    """A combination: every subset of its systems goes through the perceptron."""
    open: bool = False
    """Whether the answer may be `other`."""


@dataclass(frozen=True)
class TaskSettings:
    label: str
    sets: tuple[str, ...]
    also: tuple[str, ...] = ()
    """More sets to learn from, such as other corpora. They add no class."""
    varied: bool = True
    """Whether it also learns from each set's copies, as `[derived.varied]` makes them."""
    most: Count = 4000
    """Rows to take from each set."""
    classes: tuple[str, ...] = ()
    """If not those of the rows: a pretrained model's, in its order."""
    open: bool = False
    """Whether the detector answers `other` for what is of none of its classes."""
    conditions: str = "long_term"
    """The vectors that tell unfamiliar speech, whose odds shrink; "" for none."""
    systems: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    """More systems, which stay on whichever the user selects."""
    contrastive: tuple[str, ...] = ()
    """Systems that are reported, but not fused."""
    augment_contrastive: bool = True
    """Whether the systems in `contrastive` see copies and `also`, which costs their streams."""
    combinations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    representations: Mapping[str, str] = field(default_factory=dict)
    """By system, a stream to use in place of its own."""
    assume: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a label, the sets whose rows have it unless they say otherwise."""
    rename: Mapping[str, str] = field(default_factory=dict)
    """The class for each label in lower case; `*` stands for any other."""
    group: str = "speaker"
    """The column that is never on both sides of a split."""
    folds: Folds = 10
    inner_folds: Folds = 3
    perplexities: tuple[str, ...] = ()
    """Systems whose class perplexities are reported."""
    protocol: Mapping[str, Protocol] = field(default_factory=lambda: {"matched": Protocol()})


@dataclass(frozen=True)
class Derived:
    of: str
    """A set, or a pattern for several."""
    join: NonNegative = 0.0
    """Seconds: first join the clips of each language into recordings of about this length."""
    most: Count = 1 << 30
    """Recordings to take from each set."""
    kinds: CopyKinds = ("tel", "far")
    copies: CountOrZero = 1
    """Of each recording, taking `kinds` in turn."""
    cuts: tuple[Positive, ...] = ()
    """Seconds: each copy is cut to one of these lengths."""
