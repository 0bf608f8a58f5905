"""One reader for Kaldi data directories, recording tables and folders of audio, and one writer."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import one_word, parse_recording, parse_track
from voxcue.corpus.data_dirs import read_data_dir
from voxcue.corpus.folders import is_audio, read_audio_folder
from voxcue.corpus.lines import refuse
from voxcue.corpus.naming import given_sources, parse_columns, renamed
from voxcue.corpus.recording_tables import read_recording_table
from voxcue.corpus.stored import TABLE, read_stored, stored_files
from voxcue.errors import VoxcueError, examples
from voxcue.files import remove, whole_file
from voxcue.ownership import Ledger

FROM_AUDIO = ("feats.scp", "vad.scp", "utt2dur")
"""What a later step adds to a data directory."""


def read_data(
    path: str | os.PathLike[str],
    track: str | int = "",
    speaker_level: int = 1,
    columns: str = "",
    audio: str = "",
) -> list[Recording]:
    """The recordings, sorted by id.

    `track` is the audio channel of those that name none. `speaker_level` counts a tree's levels
    of subfolders from 1. `columns` says which column holds what, as in `path=file, speaker=who`,
    and `audio` is the folder of a table's files.
    """
    recordings, problems = inspect_data(Path(path), track, speaker_level, columns, audio)
    refuse(problems)
    return recordings


def inspect_data(
    path: Path, track: str | int = "", speaker_level: int = 1, columns: str = "", audio: str = ""
) -> tuple[list[Recording], list[str]]:
    """The recordings that are well described, and what is wrong with the others."""
    problems: list[str] = []
    if not path.exists():
        raise VoxcueError(f"{path} does not exist: give a data directory, a table or a folder")
    if not path.is_dir() and is_audio(path):
        recordings = [Recording(one_word(path.stem), str(path.absolute()))]
    elif not path.is_dir():
        recordings = read_recording_table(path, problems, columns, audio)
    elif (path / "wav.scp").exists():
        recordings = relabelled(read_stored(path) or read_data_dir(path, problems), columns, path)
    elif (path / TABLE).exists():
        recordings = read_recording_table(path / TABLE, problems, columns, audio)
    else:
        recordings = relabelled(read_audio_folder(path, problems, speaker_level), columns, path)
    if not recordings and not problems:
        problems.append(f"{path} holds no recordings: give a wav.scp, a table or audio files")
    if (chosen := parse_track(str(track), path)) is not None:
        recordings = [replace(r, track=chosen) if r.track is None else r for r in recordings]
    return sorted(recordings, key=attrgetter("id")), problems


def relabelled(recordings: list[Recording], columns: str, path: Path) -> list[Recording]:
    """With `emotion=speaker, speaker=`, a tree's subfolders are classes."""
    if not (given := parse_columns(columns)):
        return recordings
    if given.keys() & {"id", "path"}:
        raise VoxcueError(f"{path} is a folder, so it has no id or path column: give the table")
    sources = given_sources(given, sorted({name for r in recordings for name in r.labels}), path)
    return [
        replace(r, labels=parse_recording(r.id, "", False, renamed(r.labels, sources)).labels)
        for r in recordings
    ]


def read_labelled(path: Path) -> list[Recording]:
    """For work on vectors, where a data directory need hold no more than utt2spk."""
    if (path / "wav.scp").exists() or not (path / "utt2spk").exists():
        return read_data(path)
    from voxcue.corpus.without_audio import Labels

    return Labels((path,)).recordings()


def set_name(folder: Path) -> str:
    """What the outputs for a data directory are named after."""
    return Path(os.path.abspath(folder)).name  # noqa: PTH100  # a link keeps its own name


def write_data(folder: Path, recordings: Iterable[Recording]) -> None:
    """Write a Kaldi data directory that `read_data` gives back in full."""
    ordered = sorted(recordings, key=attrgetter("id"))
    if repeated := [key for key, count in Counter(r.id for r in ordered).items() if count > 1]:
        raise VoxcueError(f"{folder}: recordings share the ids {examples(repeated)}: rename them")
    if broken := [r.id for r in ordered if {"\n", "\r"} & set(r.source)]:
        raise VoxcueError(f"the paths of {examples(broken)} hold a line break: rename the files")
    files = stored_files(ordered)
    contents = {folder / name: text.encode() for name, text in files.items()}
    ledger = Ledger(folder)
    stale = [path for path in ledger.listed() if path not in contents]
    changed = [path for path in contents if not _holds(path, contents[path])]
    if not changed:
        stale = [path for path in stale if path.name not in FROM_AUDIO]
    ledger.require([*stale, *changed])
    for path, content in contents.items():
        update_file(path, content)
    for path in stale:
        remove(path)


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def update_file(path: Path, content: bytes, home: Path | None = None) -> None:
    """Leave a file alone if it already holds `content`, so that nothing made from it is redone."""
    if not _holds(path, content):
        with whole_file(path, home) as scratch:
            scratch.write_bytes(content)
