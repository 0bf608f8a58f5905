"""Reading a Kaldi data directory, in any order of lines and without changing it."""

import re
import shlex
from collections.abc import Collection
from functools import cache
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import parse_recording
from voxcue.corpus.lines import read_keyed
from voxcue.errors import VoxcueError

COLUMNS = {"spk": "speaker", "lang": "language", "dur": "seconds", "uniq": "original"}
"""What Kaldi's utt2NAME files hold, where a table would name it otherwise."""

NOT_LABELS = {"utt", "num_frames", "num_utts"}


def read_data_dir(folder: Path, problems: list[str]) -> list[Recording]:
    def entries(name: str) -> dict[str, str]:
        return read_keyed(folder / name, problems) if (folder / name).exists() else {}

    waves, sides = entries("wav.scp"), entries("reco2file_and_channel")
    listing = folder / ("segments" if (folder / "segments").exists() else "wav.scp")
    segments = (
        entries("segments") if listing.name == "segments" else {k: f"{k} 0 -1" for k in waves}
    )
    by_utterance = {name: entries(file) for name, file in _label_files(folder, "utt2").items()}
    by_utterance["text"] = entries("text")
    by_speaker = {name: entries(file) for name, file in _label_files(folder, "spk2").items()}
    if "speaker" in by_utterance:
        problems += _speaker_problems(
            folder / "utt2spk", by_utterance["speaker"], listing, segments
        )

    recordings = []
    for key, segment in segments.items():
        speaker = by_utterance.get("speaker", {}).get(key, key)
        cells = {name: values[speaker] for name, values in by_speaker.items() if speaker in values}
        cells |= {name: values[key] for name, values in by_utterance.items() if key in values}
        try:
            wave, place = _parse_segment(key, segment, sides)
            if not waves.get(wave):
                raise VoxcueError(f"{wave} has no audio in wav.scp: give a path or a command")
            if listing.name == "segments":
                cells.setdefault("session", wave)
            recordings.append(parse_recording(key, *_source(waves[wave], folder), cells | place))
        except VoxcueError as error:
            problems.append(f"{listing}: {error}")
    return recordings


def read_scp(path: Path) -> dict[str, str]:
    """The entries of feats.scp or the like that are `archive:offset`, with absolute paths."""
    archive_at = cache(lambda name: locate(name, path.parent))
    entries = {key: place.rpartition(":") for key, place in read_keyed(path, []).items()}
    return {
        key: f"{archive_at(archive)}:{offset}"
        for key, (archive, _, offset) in entries.items()
        if offset.isdecimal()
    }


def locate(name: str, folder: Path) -> Path:
    """Kaldi's paths are relative to where the recipe ran: above its data directory, or here."""
    if Path(name).is_absolute():
        return Path(name)
    folder = folder.absolute()
    places = [root / name for root in (Path.cwd(), folder, *folder.parents)]
    return next((place for place in places if place.exists()), places[0])


def _label_files(folder: Path, prefix: str) -> dict[str, str]:
    names = [path.name.removeprefix(prefix) for path in sorted(folder.glob(f"{prefix}*"))]
    return {
        COLUMNS.get(name, name): prefix + name
        for name in names
        if name.isidentifier() and name not in NOT_LABELS
    }


def _speaker_problems(
    path: Path, speakers: dict[str, str], listing: Path, keys: Collection[str]
) -> list[str]:
    return [
        *(f"{path}: {key} has no speaker: add one" for key in keys if not speakers.get(key)),
        *(
            f"{path}: {key} is not in {listing.name}: add it there, or remove it here"
            for key in speakers
            if key not in keys
        ),
    ]


def _parse_segment(key: str, segment: str, sides: dict[str, str]) -> tuple[str, dict[str, str]]:
    match segment.split():
        case [wave, start, end]:
            track = "".join(sides.get(wave, "").split()[1:])
        case [wave, start, end, channel] if channel.isdecimal():
            track = str(int(channel) + 1)
        case _:
            raise VoxcueError(f"{key} has '{segment}': give a recording, a start and an end")
    return wave, {"start": start, "end": end, "track": track}


def _source(entry: str, folder: Path) -> tuple[str, bool]:
    if entry.endswith("|"):
        return entry[:-1].strip(), True
    if in_archive := re.fullmatch(r"(.+\.ark)(:\d+)", entry):
        return shlex.join(
            ["wav-copy", f"{locate(in_archive[1], folder)}{in_archive[2]}", "-"]
        ), True
    return str(locate(entry, folder)), False
