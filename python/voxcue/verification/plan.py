"""Trials with their enrolments resolved to recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from voxcue.arrays import Array

if TYPE_CHECKING:  # it loads pyarrow, which a comparison does not need
    from voxcue.corpus.trials import Trials

MODELS_AT_ONCE = 1000
TESTS_AT_ONCE = 5000


@dataclass(frozen=True)
class Plan:
    groups: Sequence[tuple[str, ...]]
    """The recordings of each model."""
    test_ids: Sequence[str]
    enrol: Array
    """For each trial, an index into `groups`; `test` likewise into `test_ids`."""
    test: Array
    left_out: Mapping[int, str] = field(default_factory=dict)
    """By index into `groups`, the recording that a model lacks because it is the test."""

    @classmethod
    def of(cls, trials: Trials, groups: Sequence[Sequence[str]]) -> Plan:
        """A test is left out of its own enrolment, which may leave none."""
        models, test_ids = [tuple(sorted(group)) for group in groups], list(trials.test_ids)
        own = _tests_of_own_model(trials, models)
        if not len(own):
            return cls(models, test_ids, trials.enrol, trials.test)
        # A model, and then each of its variants, so that a block holds few speakers' recordings.
        width = len(test_ids) + 1
        variants = trials.enrol * np.int64(width)
        variants[own] += trials.test[own] + 1
        variants, enrol = np.unique(variants, return_inverse=True)
        whole, tests = np.divmod(variants, width)
        left_out = {n: test_ids[test - 1] for n, test in enumerate(tests.tolist()) if test}
        kept = [_without(models[model], left_out.get(n)) for n, model in enumerate(whole)]
        return cls(kept, test_ids, enrol.astype(np.int32), trials.test, left_out)

    @classmethod
    def crossed(cls, groups: Sequence[tuple[str, ...]], test_ids: Sequence[str]) -> Plan:
        """Every model against every test, a model's trials together."""
        enrol, test = np.indices((len(groups), len(test_ids))).reshape(2, -1)
        return cls(groups, test_ids, enrol, test)

    @classmethod
    def joined(cls, plans: Sequence[Plan]) -> Plan:
        """One after another, with each model once however many lists have it."""
        if len(plans) == 1:
            return plans[0]
        own = [[(g, p.left_out.get(n, "")) for n, g in enumerate(p.groups)] for p in plans]
        models = {model: n for n, model in enumerate(sorted(dict.fromkeys(chain(*own))))}
        test_ids = dict.fromkeys(chain(*(plan.test_ids for plan in plans)))
        tests = {key: n for n, key in enumerate(sorted(test_ids))}
        places = [np.array([models[model] for model in each]) for each in own]
        return cls(
            [group for group, _ in models],
            list(tests),
            np.concatenate([each[p.enrol] for each, p in zip(places, plans, strict=True)]),
            np.concatenate([np.array([tests[t] for t in p.test_ids])[p.test] for p in plans]),
            {n: key for (_, key), n in models.items() if key},
        )

    def __len__(self) -> int:
        return len(self.enrol)

    @property
    def recording_ids(self) -> list[str]:
        return sorted({key for group in self.groups for key in group} | set(self.test_ids))

    def model_blocks(self) -> list[slice]:
        return [slice(n, n + MODELS_AT_ONCE) for n in range(0, len(self.groups), MODELS_AT_ONCE)]

    def test_blocks(self) -> list[Sequence[str]]:
        return [
            self.test_ids[n : n + TESTS_AT_ONCE]
            for n in range(0, len(self.test_ids), TESTS_AT_ONCE)
        ]

    def blocks(self) -> Iterator[tuple[Array, slice, Plan]]:
        """Split by model: which trials and models each block holds, and its own plan."""
        order, ids = np.argsort(self.enrol, kind="stable"), np.array(self.test_ids, object)
        starts = np.searchsorted(self.enrol[order], [own.start for own in self.model_blocks()])
        for trials, own in zip(np.split(order, starts[1:]), self.model_blocks(), strict=True):
            used, test = np.unique(self.test[trials], return_inverse=True)
            enrol = self.enrol[trials] - own.start
            yield trials, own, Plan(self.groups[own], ids[used].tolist(), enrol, test)

    def whole_groups(self) -> Iterator[tuple[str, ...]]:
        """Each model's recordings as they were listed."""
        for n, group in enumerate(self.groups):
            yield (*group, self.left_out[n]) if n in self.left_out else group


def _tests_of_own_model(trials: Trials, models: Sequence[tuple[str, ...]]) -> Array:
    """The trials whose test is enrolled too. One that names a recording twice is meant so."""
    named = [n for n, name in enumerate(trials.enrol_ids) if models[n] != (name,)]
    if not named:
        return np.zeros(0, int)
    width, places = len(trials.test_ids), {key: n for n, key in enumerate(trials.test_ids)}
    enrolled = [n * width + places[key] for n in named for key in models[n] if key in places]
    return np.flatnonzero(np.isin(trials.enrol * np.int64(width) + trials.test, enrolled))


def _without(group: tuple[str, ...], key: str | None) -> tuple[str, ...]:
    return group if key is None else tuple(other for other in group if other != key)
