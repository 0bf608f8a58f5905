"""The data directories that the recipe writes: Kaldi's files, and a table with every field."""

import csv
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from sys import intern

from voxcue.audio.recording import Recording
from voxcue.spreadsheets import read_tsv, tsv_lines

TABLE = "recordings.tsv"
FIELDS = ["id", "path", "wav_command", "track", "start", "end", "effect", "seconds"]


def stored_files(recordings: Sequence[Recording]) -> dict[str, str]:
    """Each file's text, for recordings sorted by id."""
    names = sorted({name for recording in recordings for name in recording.labels})
    files = _core_files(recordings) | {TABLE: _table(recordings, names)}
    by_speaker = defaultdict(list)
    for recording in recordings:
        by_speaker[recording.speaker].append(recording.id)
    files["spk2utt"] = _keyed({speaker: " ".join(ids) for speaker, ids in by_speaker.items()})
    for name in names:
        if name.isidentifier() and name != "speaker":
            labels = {
                r.id: " ".join(r.labels[name].split()) for r in recordings if name in r.labels
            }
            files.setdefault("text" if name == "text" else f"utt2{name}", _keyed(labels))
    if all("gender" in recording.labels for recording in recordings):
        files["spk2gender"] = _keyed({r.speaker: r.labels["gender"] for r in recordings})
    return files


def read_stored(folder: Path) -> list[Recording] | None:
    """None if the directory is someone else's, or if its Kaldi files have been edited since."""
    try:
        rows = read_tsv(folder / TABLE)
        if (header := next(rows, []))[: len(FIELDS)] != FIELDS:
            return None
        recordings = [_recording(row, header[len(FIELDS) :]) for row in rows]
        files = _core_files(recordings)
        is_intact = all((folder / name).read_bytes() == files[name].encode() for name in files)
    except FileNotFoundError, ValueError, csv.Error:
        return None
    return recordings if is_intact else None


def _table(recordings: Sequence[Recording], names: list[str]) -> str:
    rows = []
    for r in recordings:
        path, command = ("", r.source) if r.is_command else (r.source, "")
        track = None if r.track is None else r.track + 1
        fields = [r.id, path, command, track, r.start or None, r.end, r.effect, r.seconds]
        rows.append(fields + [r.labels.get(name) for name in names])
    return tsv_lines(FIELDS + names, rows)


def _recording(row: list[str], names: list[str]) -> Recording:
    key, path, command, track, start, end, effect, seconds, *labels = row
    return Recording(
        id=key,
        source=command or path,
        is_command=bool(command),
        track=int(track) - 1 if track else None,
        start=float(start or 0),
        end=float(end) if end else None,
        effect=effect,
        seconds=float(seconds) if seconds else None,
        labels={name: intern(label) for name, label in zip(names, labels, strict=True) if label},
    )


def _core_files(recordings: Sequence[Recording]) -> dict[str, str]:
    files = {"utt2spk": _keyed({r.id: r.speaker for r in recordings})}
    if not any(r.start or r.end is not None for r in recordings):
        return files | {"wav.scp": _keyed({r.id: _wav_entry(r) for r in recordings})}
    waves: dict[str, str] = {}
    segments = {}
    for r in recordings:
        wave = waves.setdefault(_wav_entry(r), r.id)
        segments[r.id] = f"{wave} {float(r.start)} {-1 if r.end is None else float(r.end)}"
    entries = {wave: entry for entry, wave in waves.items()}
    return files | {"wav.scp": _keyed(entries), "segments": _keyed(segments)}


def _wav_entry(recording: Recording) -> str:
    """Kaldi reads only WAV, so anything else comes through a command."""
    options = [f"--effect={recording.effect}"] if recording.effect else []
    if recording.track is not None:
        options.append(f"--track={recording.track + 1}")
    if recording.is_command:
        if not options:
            return f"{recording.source} |"
        options.append("--command")
    elif not options and recording.source.lower().endswith(".wav"):
        return recording.source
    return shlex.join(["voxcue", "step", "decode-audio", *options, recording.source]) + " |"


def _keyed(entries: Mapping[str, str]) -> str:
    return "".join(f"{key} {entries[key]}\n" for key in sorted(entries))
