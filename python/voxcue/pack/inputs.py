"""The audio that the Python API takes, as recordings."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.corpus.cells import one_word, parse_track
from voxcue.errors import VoxcueError

Audio = str | os.PathLike[str] | tuple[Array, int] | Recording
"""A file, or samples with their rate as `soundfile.read` gives them."""
Several = Audio | Iterable[Audio]


def as_recording(audio: Audio, track: str | int | None = None) -> Recording:
    """`track` picks an audio channel: A, B or a number from 1."""
    match audio:
        case Recording():
            recording = audio
        case str() | os.PathLike():
            path = Path(audio).absolute()
            recording = Recording(one_word(path.stem), str(path))
        case [samples, rate] if isinstance(rate, Real) and rate >= 1:
            recording = Recording("samples", samples=(round(rate), np.asarray(samples)))
        case _:
            raise VoxcueError(
                f"a {type(audio).__name__} is no audio: give a path or (samples, rate)"
            )
    if track is None:
        return recording
    return replace(recording, track=parse_track(str(track), recording.id))


def as_recordings(audio: Iterable[Several], by_id: bool = False) -> list[Recording]:
    """With distinct ids, even for files of one name in different folders.

    `by_id` says that vectors are looked up by id, so that no file may be renamed.
    """
    given = [as_recording(each) for each in _flattened(audio)]
    if not given:
        raise VoxcueError("give at least one recording")
    if by_id:
        refuse_namesakes(given)
    recordings: dict[str, Recording] = {}
    for number, recording in enumerate(given):
        key = f"{recording.id}.{number}" if recording.id in recordings else recording.id
        recordings[key] = replace(recording, id=key)
    return list(recordings.values())


def shared_ids(
    groups: Sequence[Sequence[Recording]], by_id: bool
) -> tuple[list[Recording], list[list[str]]]:
    """Each recording once, however many groups have it, and each group's ids among them."""

    def identity(r: Recording) -> object:
        return r.id if by_id else "", _place(r), r.effect, r.samples and id(r.samples[1])

    distinct = {identity(recording): recording for group in groups for recording in group}
    renamed = dict(zip(distinct, as_recordings(distinct.values(), by_id), strict=True))
    return list(renamed.values()), [[renamed[identity(r)].id for r in group] for group in groups]


def refuse_namesakes(recordings: Iterable[Recording]) -> None:
    """Two recordings of one id would get one vector from an archive, and pass for one speaker."""
    firsts: dict[str, Recording] = {}
    for recording in recordings:
        first = firsts.setdefault(recording.id, recording)
        if _place(first) != _place(recording):
            raise VoxcueError(
                f"{first.source} and {recording.source} would both get the vector of "
                f"'{recording.id}': name each file after its own id in the embeddings"
            )


def _place(recording: Recording) -> object:
    return os.path.realpath(recording.source), recording.track, recording.start, recording.end


def _flattened(audio: Iterable[Several]) -> Iterator[Audio]:
    for each in audio:
        match each:
            case str() | np.ndarray() | [_, Real()]:
                yield each  # type: ignore[misc]
            case Iterable():
                yield from each  # type: ignore[misc]
            case _:
                yield each
