"""The recordings that a pack is adapted on, and the trials that they make among themselves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from zlib import crc32

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError
from voxcue.pack.front_end import FrontEnd
from voxcue.pack.skipped import mention
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side
from voxcue.verification.system import Reader
from voxcue.verification.talkers import keys_of

MOST_RECORDINGS, OF_A_SPEAKER = 400, 8
FEWEST_SPEAKERS = 10
FEWEST_WITH_TARGETS = 5


@dataclass(frozen=True)
class Sample:
    recordings: Sequence[Recording]
    speakers: Array
    """A number for each recording. Where nothing tells who is who, each has its own."""
    is_labelled: bool
    sides: Mapping[str, Side]
    read: Reader

    @property
    def ids(self) -> list[str]:
        return [recording.id for recording in self.recordings]

    @property
    def genders(self) -> Array:
        return np.array([self.sides[key].traits.get("gender", "") for key in self.ids])

    def pairs(self) -> Plan:
        """Strangers of one gender, and targets across sessions if enough speakers have any."""
        places = [r.labels.get("session") or f"{r.source} {r.track}" for r in self.recordings]
        sessions, genders = np.unique(places, return_inverse=True)[1], self.genders
        first, second = np.triu_indices(len(places), 1)
        is_target = self.speakers[first] == self.speakers[second]
        across = is_target & (sessions[first] != sessions[second])
        is_enough = len(set(self.speakers[first[across]])) >= FEWEST_WITH_TARGETS
        kept = np.where(is_target, across | (not is_enough), genders[first] == genders[second])
        return Plan([(key,) for key in self.ids], self.ids, first[kept], second[kept])


@contextmanager
def sampled(
    front_end: FrontEnd, recordings: Sequence[Recording], use_speakers: bool, most: int, jobs: int
) -> Iterator[Sample]:
    # Labels that are all one, or all different, tell nothing about who is who.
    names = [r.labels["speaker"] for r in recordings if r.labels.get("speaker")]
    is_labelled = use_speakers and 1 < len(set(names)) < len(names)
    shuffled = sorted(recordings, key=lambda recording: crc32(recording.id.encode()))
    chosen = (_by_speaker(shuffled, most) if is_labelled else shuffled)[: max(most, 0)]
    if is_labelled:
        require_speakers(
            [r.speaker for r in chosen], "have", ", or ignore theirs with --unlabelled"
        )
    require_speakers([r.id for r in chosen], "have at most")

    with front_end.spooled(chosen, jobs) as (read, found):
        mention(found.skipped)
        usable = [
            replace(recording, id=key)
            for recording in chosen
            for key in keys_of(recording.id, found.talkers)
            # A label does not say which of several talkers it names.
            if found.sides[key].seconds and not (is_labelled and key != recording.id)
        ]
        who = [recording.speaker if is_labelled else recording.id for recording in usable]
        require_speakers(who, "have usable speech of at most")
        yield Sample(usable, np.unique(who, return_inverse=True)[1], is_labelled, found.sides, read)


def require_speakers(speakers: Iterable[object], have: str, cure: str = "") -> None:
    if (count := len(set(speakers))) < FEWEST_SPEAKERS:
        raise VoxcueError(
            f"adapting needs {FEWEST_SPEAKERS} speakers, and 25 are better, but these recordings "
            f"{have} {count}: add speakers{cure}"
        )


def _by_speaker(recordings: Sequence[Recording], most: int) -> list[Recording]:
    """In turns, from so few speakers that the first `most` hold several recordings of each."""
    speakers = defaultdict(list)
    for recording in recordings:
        speakers[recording.labels.get("speaker")].append(recording)
    labelled = [own for name, own in speakers.items() if name]
    enough = np.searchsorted(np.cumsum([min(len(own), OF_A_SPEAKER) for own in labelled]), most)
    in_turns = zip_longest(*labelled[: max(int(enough) + 1, 3 * FEWEST_SPEAKERS)])
    return [recording for recording in chain.from_iterable(in_turns) if recording]
