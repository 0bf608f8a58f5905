"""A folder of audio, laid out as SPEAKER/FILE or SPEAKER/SESSION/FILE."""

import os
from collections.abc import Iterator
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import one_word

AUDIO_SUFFIXES = {
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph"),
    *(".aac", ".aif", ".aiff", ".au", ".m4a", ".mp4", ".webm"),
}


def read_audio_folder(folder: Path, problems: list[str]) -> list[Recording]:
    """Ids are the files' names or, if any name repeats, their paths as `speaker-session-name`."""
    folder = folder.absolute()
    files = [path.relative_to(folder) for path in audio_files(folder)]
    names_differ = len({one_word(file.stem) for file in files}) == len(files)
    recordings: dict[str, Recording] = {}
    for file in files:
        parents = [one_word(part) for part in file.parent.parts]
        key = "-".join([*([] if names_differ else parents), one_word(file.stem)])
        labels = {"speaker": parents[0]} if parents else {}
        if len(parents) > 1:
            labels["session"] = "-".join(parents)
        if key in recordings:
            problems.append(f"{recordings[key].source} and {file} share the id {key}: rename one")
        recordings[key] = Recording(key, str(folder / file), labels=labels)
    return list(recordings.values())


def audio_files(folder: Path) -> Iterator[Path]:
    """Every audio file below `folder` that is not hidden, in a fixed order, through links too."""
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and not here.is_relative_to((here / name).resolve())
        )
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in AUDIO_SUFFIXES:
                yield Path(parent, name)
