"""Trial lists and keys, and the recordings that their enrolled ids stand for."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.corpus.columns import Column, Listing, Words, read_listing
from voxcue.corpus.headings import LABELS, SPOOF, TARGET
from voxcue.corpus.lines import numbered_fields
from voxcue.corpus.roles import Ids, id_columns, label_column, with_sides
from voxcue.errors import VoxcueError, examples

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trials:
    enrol_ids: Array
    """Each name once, sorted; so are `test_ids`."""
    test_ids: Array
    enrol: Array
    """For each trial, an index into `enrol_ids`; `test` likewise."""
    test: Array
    is_target: Array | None = None
    side: str = ""
    """The side that a list gives all its tests. Where sides vary, ids end in `_A` or `_B`."""
    conditions: Mapping[str, Column] = field(default_factory=dict, repr=False)
    """The list's other columns, by name or number."""

    @classmethod
    def of(cls, enrol: Words, test: Words, is_target: Array | None = None) -> Trials:
        return cls(enrol.words, test.words, enrol.rows, test.rows, is_target)

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, str, bool]]) -> Trials:
        *ids, is_target = zip(*rows, strict=True)
        enrol, test = (Words.of(pa.chunked_array([own])) for own in ids)
        return cls.of(enrol, test, np.array(is_target))

    @classmethod
    def listed(cls, listing: Listing, ids: Ids) -> Trials:
        for column in ids.columns:
            listing.refuse_gaps(column, "is no trial: give an enrolled id and a test id")
        enrol, test, *sides = (Words.of(listing.columns[column]) for column in ids.columns)
        if spaced := [name for name in (*enrol.words, *test.words) if " " in name]:
            raise VoxcueError(f"{listing.path}: ids hold spaces ({examples(spaced)}): remove them")
        if sides and len(sides[0].words) > 1:
            return cls.of(enrol, with_sides(test, sides[0]))
        return replace(cls.of(enrol, test), side=sides[0].words[0].upper() if sides else "")

    def __len__(self) -> int:
        return len(self.enrol)

    def name(self, trial: int) -> str:
        return f"{self.enrol_ids[self.enrol[trial]]} {self.test_ids[self.test[trial]]}"

    def only(self, chosen: Array) -> Trials:
        """The trials where `chosen` is true."""
        enrol, test = Words(self.enrol_ids, self.enrol), Words(self.test_ids, self.test)
        is_target = None if self.is_target is None else self.is_target[chosen]
        conditions = {name: column.filter(chosen) for name, column in self.conditions.items()}
        some = Trials.of(enrol.only(chosen), test.only(chosen), is_target)
        return replace(some, side=self.side, conditions=conditions)


def read_trials(path: Path, with_spoofs: bool = True) -> Trials:
    """Spoofed trials can be scored, but are neither targets nor nontargets of a key."""
    listing = read_listing(path)
    label = label_column(listing)
    ids = id_columns(listing, taken=[] if label is None else [label])
    others = [column for column in listing.filled if column not in (label, *ids.columns)]
    conditions = {listing.name(column): listing.columns[column] for column in others}
    trials = replace(Trials.listed(listing, ids), conditions=conditions)
    if label is None:
        return trials
    listing.refuse_gaps(label, "has no label: label every trial or none")
    labels = Words.of(listing.columns[label])
    if not (is_known := labels.among(LABELS)).all():
        raise VoxcueError(
            f"{listing.line(int(np.argmin(is_known)))} has an unknown label in column "
            f"{listing.name(label)}: give target or nontarget, or a header like `enrol test label`"
        )
    trials = replace(trials, is_target=labels.among(TARGET))
    _refuse_contradictions(path, trials)
    if not with_spoofs and (is_spoof := labels.among({SPOOF})).any():
        log.warning("%s: %d spoofed trials are left out", path, is_spoof.sum())
        return trials.only(~is_spoof)
    return trials


def read_key(path: Path) -> tuple[Trials, Array]:
    """Trials that errors can be measured on, and which of them are targets."""
    trials = read_trials(path, with_spoofs=False)
    if trials.is_target is None:
        raise VoxcueError(
            f"{path} has no labels: give each trial target or nontarget, "
            "in a column named `label` if there is a header"
        )
    if trials.is_target.all() or not trials.is_target.any():
        lacking = "nontarget" if trials.is_target.any() else "target"
        raise VoxcueError(f"{path} has no {lacking} trials: errors are measured on both kinds")
    return trials, trials.is_target


def read_enrolments(path: Path) -> dict[str, list[str]]:
    """Lines of a model and its recordings, as in spk2utt. A model may take several lines."""
    enrolments: dict[str, dict[str, None]] = defaultdict(dict)
    for number, (model, *keys) in numbered_fields(path):
        if not keys:
            raise VoxcueError(f"{path}:{number}: {model} has no recordings: list them after it")
        enrolments[model] |= dict.fromkeys(keys)
    return {model: list(keys) for model, keys in enrolments.items()}


def resolve_enrolments(
    trials: Trials,
    recordings: Sequence[Recording],
    enrolments: Mapping[str, list[str]] | None = None,
    name: object = "the trial list",
) -> list[list[str]]:
    """The recordings behind each of `enrol_ids`: a model's, else one of that id, else a speaker's.

    Refuses any id, on either side, that the data lacks.
    """
    known, meanings = dict.fromkeys(recording.id for recording in recordings), defaultdict(list)
    if speakers := {model for model in trials.enrol_ids if model not in known}:
        for recording in recordings:
            if recording.speaker in speakers:
                meanings[recording.speaker].append(recording.id)
    meanings.update(enrolments or {})
    groups = [meanings.get(model) or [model] for model in trials.enrol_ids]
    if unknown := sorted({key for key in chain(trials.test_ids, *groups) if key not in known}):
        raise VoxcueError(
            f"{name} has {len(unknown)} ids that are not in the data ({examples(unknown)}): "
            f"use its ids ({examples(known)}), or list each model's recordings in an enrol file"
        )
    return groups


def _refuse_contradictions(path: Path, trials: Trials) -> None:
    """Numbered so that a trial's two labels differ in the last bit alone, and sort together."""
    width = len(trials.test_ids)
    numbers = trials.enrol.astype(np.min_scalar_type(-2 * len(trials.enrol_ids) * width - 1))
    numbers *= width
    numbers += trials.test
    numbers *= 2
    numbers += trials.is_target
    numbers.sort()
    if len(both := numbers[1:][numbers[1:] ^ numbers[:-1] == 1] // 2):
        names = [f"{trials.enrol_ids[n // width]} {trials.test_ids[n % width]}" for n in both[:4]]
        raise VoxcueError(
            f"{path} calls {len(both)} trials both target and nontarget ({examples(names)}): "
            "keep one label for each"
        )
