"""Adds recordings to a store: all of them, or after any failure none."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import xxhash

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import one_word
from voxcue.corpus.leaks import unnamed_speakers
from voxcue.corpus.lines import refuse
from voxcue.errors import VoxcueError, examples
from voxcue.ownership import file_digest
from voxcue.pack.matcher import Matcher, Voice
from voxcue.pack.skipped import Skipped, mention
from voxcue.speakers.database import Database
from voxcue.verification.talkers import Talker, shared_voice

SPEAKERS_AT_ONCE = 200

log = logging.getLogger(__name__)


def named(recordings: Sequence[Recording], name: str | None) -> Sequence[Recording]:
    """With `name` as their speaker, if there is one."""
    if name is None:
        refuse(unnamed_speakers(recordings))
        if any(r.samples and "speaker" not in r.labels for r in recordings):
            raise VoxcueError("samples do not say who is talking: give name=")
        return recordings
    if not one_word(name):
        raise VoxcueError("the speaker's name is empty: give one")
    return [replace(r, labels={**r.labels, "speaker": one_word(name)}) for r in recordings]


class Enrolment:
    def __init__(self, database: Database, recordings: Sequence[Recording]) -> None:
        self._database, self._recordings = database, {r.id: r for r in recordings}
        self._digests = _digests(recordings)

    def refuse_namesakes(self) -> None:
        """A file that is named 1.wav, as someone else's was, must not join their voiceprint."""
        if not self._database.about():
            return
        taken = [
            key
            for key, recording in self._recordings.items()
            if "speaker" not in recording.labels
            and self._digests[key] not in (self._database.audio(key) or [self._digests[key]])
        ]
        if taken:
            raise VoxcueError(
                f"{self._database.path} has other audio under {examples(taken)}, and only the "
                "file's name says that it is the same person: give --name, or a speaker column"
            )

    def stage(self, matcher: Matcher, jobs: int) -> list[str]:
        """The speakers who have a usable recording."""
        skipped: Skipped = []
        speakers = self._database.stage(
            (self._recordings[voice.name].speaker, self._digests[voice.name], voice)
            for voice in self._own(matcher.analysed(list(self._recordings.values()), jobs, skipped))
            if voice.size
        )
        mention(skipped)
        if not speakers:
            raise VoxcueError("no recording has usable speech of one talker, so nobody is enrolled")
        if left := sorted({r.speaker for r in self._recordings.values()}.difference(speakers)):
            log.warning("no speech to enrol for %d speakers: %s", len(left), examples(left))
        return speakers

    def _own(self, voices: Iterable[Voice]) -> Iterator[Voice]:
        """Of a recording with several talkers, the one who is in the speaker's other recordings."""
        talkers: dict[str, dict[str, Sequence[Talker]]] = defaultdict(dict)
        held = {}
        for voice in voices:
            talkers[self._recordings[voice.name].speaker][voice.name] = voice.talkers
            if voice.others:
                held[voice.name] = voice
            else:
                yield voice
        if not held:
            return
        chosen = {
            key: number
            for own in talkers.values()
            for key, number in zip(own, shared_voice(list(own.values())), strict=True)
        }
        yield from (v.each[n] for key, v in held.items() if (n := chosen[key]) is not None)
        if told := [key for key in held if chosen[key] is not None]:
            log.warning("more than one voice in %s: the speaker's is enrolled", examples(told))
        if untold := [key for key in held if chosen[key] is None]:
            log.warning(
                "more than one voice in %s, so left out: enrol it together with 10 s or more of "
                "the speaker, or with --one-talker if they are alone in it",
                examples(untold),
            )

    def voiceprints(self, matcher: Matcher, speakers: Sequence[str]) -> Iterator[Voice]:
        """From all that the store has of each, old and new."""
        for first in range(0, len(speakers), SPEAKERS_AT_ONCE):
            names = speakers[first : first + SPEAKERS_AT_ONCE]
            yield from matcher.voiceprints({n: self._database.recordings(n) for n in names})


def _digests(recordings: Sequence[Recording]) -> Mapping[str, str]:
    """By id. The same audio must count once, under whatever id or path it comes again."""
    of_file = cache(file_digest)

    def digest(r: Recording) -> str:
        source = r.source
        if r.samples:
            source = xxhash.xxh3_64_hexdigest(np.ascontiguousarray(r.samples[1]).tobytes())
        elif not r.is_command and os.access(source, os.R_OK) and Path(source).is_file():
            source = of_file(Path(source))
        stretch = source, r.track, float(r.start), r.end and float(r.end), r.effect
        return xxhash.xxh3_64_hexdigest(repr(stretch).encode())

    return {recording.id: digest(recording) for recording in recordings}
