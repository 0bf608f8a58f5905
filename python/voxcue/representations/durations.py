"""GMM statistics of log durations: of the states in each phone, or the phones in each word.

Words differ in their number of phones, so every dimension of every Gaussian gets its own row of
count and sum. MAP and the likelihood ratio of diagonal Gaussians are the same either way.
"""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.english import PHONES
from voxcue.extractor import Batch, Stream
from voxcue.models.gmm_bank import Bank, by_dimension
from voxcue.ranges import Count
from voxcue.representations.events import EventGmms, Events, gathered
from voxcue.text.syllables import AlignedPhones


@dataclass(frozen=True, kw_only=True)
class Durations(EventGmms):
    phones: Stream
    gaussians: Count = 4

    def size(self, dimensions: int) -> int:
        return self.gaussians

    def summary(self, bank: Bank, events: Events) -> Array:
        return np.concatenate(
            [
                by_dimension(gmm.statistics(events[name]))
                if name in events
                else np.zeros((gmm.means.size, 2))
                for name, gmm in bank.items()
            ]
        )


@dataclass(frozen=True)
class StateDurations(Durations):
    def events(self, batch: Batch, key: str, bank: Bank | None) -> Events:
        phones = AlignedPhones.of(batch[self.phones][key])
        return _by_phone(phones.ids, _logarithms(phones.state_frames, dither=bank is None))


@dataclass(frozen=True)
class WordDurations(Durations):
    """A word too rare to have a GMM backs off to those of its phones."""

    words: Stream

    def events(self, batch: Batch, key: str, bank: Bank | None) -> Events:
        phones, words = AlignedPhones.of(batch[self.phones][key]), batch[self.words][key].split()
        durations = _logarithms(phones.ends - phones.starts, dither=bank is None)
        whole, backs_off = [], np.ones(len(durations), bool)
        for start, end in phones.word_spans():
            pronunciation = " ".join(PHONES[phone] for phone in phones.ids[start:end])
            name = f"{words[phones.words[start]]}: {pronunciation}"
            whole.append((name, durations[None, start:end]))
            backs_off[start:end] = bank is None or name not in bank
        return {**gathered(whole), **_by_phone(phones.ids[backs_off], durations[backs_off, None])}


def _by_phone(ids: Array, rows: Array) -> Events:
    return {PHONES[phone]: rows[ids == phone] for phone in np.unique(ids)}


def _logarithms(frames: Array, dither: bool) -> Array:
    """Dither keeps a Gaussian in training from collapsing onto one whole number of frames."""
    noise = np.random.default_rng(frames.sum()).uniform(-0.5, 0.5, frames.shape) if dither else 0
    return np.log1p(frames + noise).astype(np.float32)
