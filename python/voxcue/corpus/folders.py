"""A folder of audio, laid out as SPEAKER/FILE, SPEAKER/SESSION/FILE or with levels above these."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import one_word
from voxcue.errors import VoxcueError, examples

log = logging.getLogger(__name__)

AUDIO_SUFFIXES = {
    *(".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".spx", ".sph", ".aif", ".aiff", ".aifc"),
    *(".au", ".caf", ".w64", ".aac", ".m4a", ".m4b", ".wma", ".amr", ".awb", ".gsm", ".ac3"),
    *(".ape", ".wv", ".shn", ".dss", ".ds2", ".raw", ".pcm", ".ul", ".ulaw", ".alaw", ".vox"),
    *(".mp4", ".mov", ".mkv", ".mka", ".webm", ".3gp", ".3ga", ".avi", ".wmv"),
}
"""Such a file is a recording even if it does not decode, so that it is named."""
TEXT_SUFFIXES = {".txt", ".tsv", ".csv", ".json", ".lab", ".textgrid"}
"""Corpora have one of these beside every recording, which it would be slow to try."""


def read_audio_folder(folder: Path, problems: list[str], speaker_level: int = 1) -> list[Recording]:
    """Ids are the files' names or, if any name repeats, their paths as `speaker-session-name`."""
    folder = folder.absolute()
    files = [path.relative_to(folder) for path in audio_files(folder)]
    _tell_level(folder, files, speaker_level)
    names_differ = len({one_word(file.stem) for file in files}) == len(files)
    recordings: dict[str, Recording] = {}
    for file in files:
        parents = [one_word(part) for part in file.parent.parts]
        key = "-".join([*([] if names_differ else parents), one_word(file.stem)])
        labels = {"speaker": parents[speaker_level - 1]} if len(parents) >= speaker_level else {}
        if len(parents) > speaker_level:
            labels["session"] = "-".join(parents)
        if key in recordings:
            problems.append(f"{recordings[key].source} and {file} share the id {key}: rename one")
        recordings[key] = Recording(key, str(folder / file), labels=labels)
    return list(recordings.values())


def has_audio_suffix(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES


def is_audio(path: Path) -> bool:
    """Whether a file is named as audio, or decodes as audio whatever its name."""
    if has_audio_suffix(path):
        return True
    if path.suffix.lower() in TEXT_SUFFIXES or not path.is_file():
        return False
    from voxcue.audio.decoders import decodes

    return decodes(path)


def audio_files(folder: Path, counts: Callable[[Path], bool] = is_audio) -> Iterator[Path]:
    """Every audio file below `folder` that is not hidden, in a fixed order, through links too."""
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and not here.is_relative_to((here / name).resolve())
        )
        shown = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(counts, shown)


def _tell_level(folder: Path, files: Sequence[Path], level: int) -> None:
    """Nothing in a tree shows whether it is SPEAKER/SESSION/FILE or REGION/SPEAKER/FILE."""
    depth = max((len(file.parent.parts) for file in files), default=0)
    if level not in range(1, max(depth, 1) + 1):
        raise VoxcueError(f"{folder} has {depth} levels of subfolders: {level} is no speaker level")
    if not depth:
        return
    speakers = sorted({one_word(f.parts[level - 1]) for f in files if len(f.parts) > level})
    layout = "/".join(["*"] * (level - 1) + ["SPEAKER"] + ["SESSION"] * (depth > level) + ["FILE"])
    others = "; --speaker-level, or speaker_level under [corpus], chooses another" * (depth > 1)
    message = "%s is read as %s, with %d speakers at level %d (%s)%s"
    log.info(message, folder, layout, len(speakers), level, examples(speakers), others)
