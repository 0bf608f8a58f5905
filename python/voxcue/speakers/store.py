"""The Python API that `voxcue enrol` and `voxcue identify` are thin commands over."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.combination.fusion import DEFAULT
from voxcue.corpus.cells import one_word
from voxcue.errors import VoxcueError, examples, nearest
from voxcue.pack.inputs import Several, as_recordings
from voxcue.pack.matcher import Matcher, Voice, blocks
from voxcue.pack.pack import Pack
from voxcue.pack.skipped import Skipped, mention
from voxcue.speakers.database import About, Database, Enrolled, opened
from voxcue.speakers.enrolment import Enrolment, named
from voxcue.speakers.identification import Identification, Ranking, threshold
from voxcue.threads import on_one_thread

if TYPE_CHECKING:
    import pandas as pd


log = logging.getLogger(__name__)


@on_one_thread
class SpeakerStore:
    """Voiceprints in one file, by default of the built-in pack. Listing and removing need none."""

    def __init__(self, path: str | os.PathLike[str], pack: Pack | None = None) -> None:
        self.path, self._pack = Path(path), pack

    @cached_property
    def pack(self) -> Pack:
        return self._pack or Pack.load()

    def speakers(self) -> list[Enrolled]:
        with opened(self.path) as database, database.transaction():
            return database.enrolled()

    def enrol(
        self, *audio: Several, name: str | None = None, system: str | None = None, jobs: int = 1
    ) -> list[str]:
        """Add each recording to `name`, or else to its own speaker. Returns who has gained any.

        The first enrolment chooses the store's system, which is `fused` by default.
        """
        recordings = named(as_recordings(audio, self.pack.reads_embeddings), name)
        with opened(self.path, create=True) as database:
            enrolment = Enrolment(database, recordings)
            with database.transaction():
                system = self._system(database, system) or system or DEFAULT
                enrolment.refuse_namesakes()
            matcher = self.pack.matcher(system)
            speakers = enrolment.stage(matcher, jobs)
            with database.transaction(writing=True):
                self._system(database, system)  # another command may have written meanwhile
                enrolment.refuse_namesakes()
                database.add_staged(About(self.pack.fingerprint, system))
                database.put(enrolment.voiceprints(matcher, speakers))
        return speakers

    def remove(self, *names: str) -> None:
        """Nothing of them stays in the file."""
        with opened(self.path) as database:
            with database.transaction(writing=True):
                known, wanted = {e.speaker for e in database.enrolled()}, [*map(one_word, names)]
                if unknown := [name for name in wanted if name not in known]:
                    meant = nearest(unknown[0], known)
                    cure = f'did you mean "{meant}"?' if meant else "list its speakers"
                    raise VoxcueError(f"{self.path} has no {examples(unknown)}: {cure}")
                database.delete(wanted)
            database.scrub()

    def identify(
        self, *audio: Several, stranger_prior: float = 0.5, top: int = 3, jobs: int = 1
    ) -> list[Identification]:
        """The likeliest answer for each recording, with its `top` best speakers."""
        if not 0 <= stranger_prior < 1:
            raise VoxcueError(f"the stranger prior is {stranger_prior}: give 0 or more, under 1")
        if top < 1:
            raise VoxcueError(f"top is {top}: give 1 or more")
        recordings, matcher = as_recordings(audio, self.pack.reads_embeddings), self._matcher()
        found: dict[str, Identification] = {}
        for ids, parts in self._scored(matcher, recordings, partial(Ranking.of, top=top), jobs):
            ranking = Ranking.joined(parts, top)
            found |= {each.id: each for each in ranking.decisions(ids, stranger_prior)}
        needed = threshold(ranking.speakers, stranger_prior)
        if (bounds := matcher.fusion.bounds.get(matcher.system)) and bounds.upper <= needed:
            log.warning(
                "naming one of %d speakers takes a ratio of %.1f, and this pack's calibration "
                "supports %.1f at most: see the candidates, or use a pack with more dev speakers",
                *(ranking.speakers, needed, bounds.upper),
            )
        return [found[recording.id] for recording in recordings]

    def score_matrix(self, *audio: Several, jobs: int = 1) -> pd.DataFrame:
        """Log-likelihood ratios: a row for each speaker, and a column for each recording."""
        import pandas as pd

        def table(names: Sequence[str], ratios: Array) -> pd.DataFrame:
            return pd.DataFrame(np.nan_to_num(ratios), names)

        recordings = as_recordings(audio, self.pack.reads_embeddings)
        scored = self._scored(self._matcher(), recordings, table, jobs)
        columns = [pd.concat(parts).set_axis(ids, axis=1) for ids, parts in scored]
        return pd.concat(columns, axis=1, join="inner")[[r.id for r in recordings]]

    def _system(self, database: Database, wanted: str | None = None) -> str | None:
        """None while nobody is enrolled. Refuses another pack or system than the store's."""
        if not (about := database.about()):
            return None
        if about.pack != self.pack.fingerprint:
            raise VoxcueError(
                f"{self.path} was made with another pack than {self.pack.folder}: give that one "
                "with --model, or enrol the speakers again in a new store"
            )
        if wanted not in (None, about.system):
            raise VoxcueError(
                f"{self.path} is for the system {about.system}: start a new store for {wanted}"
            )
        return about.system

    def _required_system(self, database: Database, wanted: str | None = None) -> str:
        if not (system := self._system(database, wanted)):
            raise VoxcueError(f"nobody is enrolled in {self.path}: run `voxcue enrol`")
        return system

    def _matcher(self) -> Matcher:
        with opened(self.path) as database, database.transaction():
            system = self._required_system(database)
        return self.pack.matcher(system)

    def _scored[T](
        self,
        matcher: Matcher,
        recordings: Sequence[Recording],
        summary: Callable[[Sequence[str], Array], T],
        jobs: int,
    ) -> Iterator[tuple[list[str], list[T]]]:
        """Each block of tests: their ids, and a summary of each block of speakers' ratios."""

        skipped: Skipped = []
        lacking: set[str] = set()

        def scored(tests: Sequence[Voice], speakers: Sequence[Voice]) -> T:
            lacking.update(v.name for v in speakers if matcher.grids.keys() - v.arrays.keys())
            return summary([voice.name for voice in speakers], matcher.ratios(speakers, tests))

        for tests in matcher.tests(recordings, jobs, skipped):
            parts: list[T] = []
            with opened(self.path) as database, database.transaction():
                self._required_system(database, matcher.system)
                speakers = blocks(database.voiceprints())
                with ThreadPoolExecutor(jobs) as pool:
                    while some := list(islice(speakers, jobs)):
                        parts += pool.map(partial(scored, tests), some)
            yield [test.name for test in tests], parts
        mention(skipped)
        if lacking:
            log.warning(
                "%d speakers were enrolled without the speaker model, and are harder to tell (%s): "
                "enrol their audio again",
                *(len(lacking), examples(sorted(lacking))),
            )
