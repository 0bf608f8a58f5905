"""A verification system: a back end, trained on the background, and its score normalisation."""

import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.audio.recording import Recording
from voxcue.backends.base import Verifier
from voxcue.corpus.sampling import sample
from voxcue.engine.parts import instantiate
from voxcue.engine.settings import Settings, SystemSettings
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Table
from voxcue.models.nap import inner_products
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.stored import save_compactly

Reader = Callable[[str], Iterable[Table]]
"""Gives a stream's values, a batch of recordings at a time."""

Rows = Mapping[str, Array]
"""Compensated vectors, by recording."""

ANY = "any"
FEWEST_SPEAKERS = 2
FEWEST_IN_COHORT = 8
"""The spread of fewer speakers' scores is so unsure that dividing by it adds errors."""


@dataclass(frozen=True)
class System:
    name: str
    verifier: Verifier
    normalisation: Normalisation
    streams: Mapping[str, str]
    """By owner, the representation: one for `ANY` gender, or one for each."""
    sizes: Mapping[str, int]
    symmetric: bool = False
    """Whether a pair of recordings is scored both ways round."""

    @classmethod
    def named(cls, name: str, settings: Settings) -> System:
        return cls.of(name, settings.system[name])

    @classmethod
    def of(cls, name: str, table: SystemSettings) -> System:
        streams = table.representation
        return cls(
            name,
            instantiate(Verifier, table.verify),
            Normalisation(table.norm, table.top),
            {ANY: streams} if isinstance(streams, str) else streams,
            {"background": table.background, "impostors": table.impostors, "cohort": table.cohort},
            table.symmetric,
        )

    def train(self, recordings: Sequence[Recording], read: Reader, folder: Path) -> None:
        """Both of the steps below, in memory."""
        for owner in self.streams:
            model, learnt = self.train_compensation(owner, recordings, read)
            rows = gathered(self.compensated(owner, model, read, {r.id for r in learnt}))
            self.train_backend(model, learnt, rows, folder / owner)

    def train_compensation(
        self, owner: str, recordings: Sequence[Recording], read: Reader
    ) -> tuple[Arrays, list[Recording]]:
        """NAP, or what the back end has in its place, and the recordings that it learnt from."""
        own = self.background(owner, recordings)
        values = gathered(_only(read(self.streams[owner]), {r.id for r in own}))
        own = self.usable(own, values)
        return self.verifier.train([values[r.id] for r in own], own), own

    def background(self, owner: str, recordings: Sequence[Recording]) -> list[Recording]:
        own = [r for r in recordings if owner in (ANY, r.labels.get("gender"))]
        return sample(own, self.sizes["background"])

    def usable(self, recordings: Sequence[Recording], values: Container[str]) -> list[Recording]:
        own = [recording for recording in recordings if recording.id in values]
        if (speakers := len({r.speaker for r in own})) < FEWEST_SPEAKERS:
            raise VoxcueError(
                f"{self.name} needs usable recordings of {FEWEST_SPEAKERS} training speakers or "
                f"more, and has {speakers}: add speakers, or leave it out with --systems"
            )
        return own

    def compensated(
        self, owner: str, model: Arrays, read: Reader, keys: Container[str]
    ) -> Iterator[Rows]:
        for batch in _only(read(self.streams[owner]), keys):
            yield dict(zip(batch, self.verifier.prepare(model, list(batch.values())), strict=True))

    def train_backend(
        self, model: Arrays, recordings: Sequence[Recording], rows: Rows, folder: Path
    ) -> None:
        """Save `model` with the impostors, and the cohort, from the background's vectors."""
        speakers = np.unique([r.speaker for r in recordings], return_inverse=True)[1]

        def stacked(chosen: Array) -> Array:
            return np.stack([rows[recordings[place].id] for place in chosen])

        # Augmented copies teach what channels do, but only real sides resemble the tests.
        is_real = np.array([not recording.effect for recording in recordings])
        in_cohort = is_real & (self.normalisation.kind != "none")
        has_impostors = type(self.verifier).fit_impostors is not Verifier.fit_impostors
        if has_impostors:
            # Scores of an SVM's own negatives would say nothing about unseen impostors.
            in_cohort &= speakers % 3 == 0
        in_cohort &= len(set(speakers[in_cohort])) >= FEWEST_IN_COHORT
        if has_impostors:
            chosen = _evenly(recordings, is_real & ~in_cohort, self.sizes["impostors"])
            model = {**model, **self.verifier.fit_impostors(stacked(chosen))}
        (folder / "model").mkdir(parents=True)
        save_compactly(folder / "model", model)

        if in_cohort.any():
            chosen = _evenly(recordings, in_cohort, self.sizes["cohort"])
            genders = np.array([recordings[place].labels.get("gender", "") for place in chosen])
            chosen, genders = chosen[np.argsort(genders, kind="stable")], np.sort(genders)
            vectors = stacked(chosen)
            models = self.verifier.enrol(model, vectors, [[n] for n in range(len(chosen))])
            probes = self.verifier.probe(model, vectors)
            cohort = {"models": models, "probes": probes, "scores": inner_products(models, probes)}
            save_compactly(
                folder / "cohort", {**cohort, "speakers": speakers[chosen], "genders": genders}
            )


def gathered[T](batches: Iterable[Mapping[str, T]]) -> dict[str, T]:
    found = {key: value for batch in batches for key, value in batch.items()}
    return {key: found[key] for key in sorted(found)}


def _only(batches: Iterable[Table], keys: Container[str]) -> Iterator[Table]:
    return filter(None, ({key: batch[key] for key in batch if key in keys} for batch in batches))


def _shuffled(text: str) -> int:
    return zlib.crc32(text.encode())


def _evenly(recordings: Sequence[Recording], allowed: Array, most: int) -> Array:
    """Rows of a sample that has every speaker's first recording before anyone's second."""
    seen: Counter[str] = Counter()
    turns = {}
    for row in sorted(np.flatnonzero(allowed).tolist(), key=lambda n: _shuffled(recordings[n].id)):
        seen[recordings[row].speaker] += 1
        turns[row] = seen[recordings[row].speaker]
    return np.sort(sorted(turns, key=turns.__getitem__)[:most])
