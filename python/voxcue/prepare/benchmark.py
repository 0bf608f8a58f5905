"""The benchmark's layout, which the demo shares: a folder with a table for each task."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import parse_recording
from voxcue.corpus.intake import read_data
from voxcue.corpus.leaks import unnamed_speakers
from voxcue.corpus.lines import refuse
from voxcue.corpus.tables import read_rows
from voxcue.errors import VoxcueError
from voxcue.prepare.layout import Corpus, keyed_lines, read_lists
from voxcue.prepare.splits import by_split

TASKS = ("verification", "nativeness", "proficiency", "languages")
FIELD = ("accents", "children")
"""Sets in field/ that the detectors of labels also learn from."""


def prepare(folder: Path) -> Corpus:
    tables = {task: read_data(folder / task) for task in TASKS if (folder / task).exists()}
    if not tables:
        raise VoxcueError(
            f"{folder} has none of the folders {', '.join(TASKS)}: for audio of your own, "
            "use conf/folder.conf"
        )
    field = folder / "field"
    tables |= {name: read_data(field / name) for name in FIELD if (field / name).exists()}
    refuse([problem for table in tables.values() for problem in unnamed_speakers(table)])
    corpus = Corpus()
    if "verification" in tables:
        corpus = _verification(folder / "verification", tables.pop("verification"))
    for recording in tables.pop("languages", []):
        corpus.sets.setdefault(_language_set(recording), []).append(recording)
    corpus.sets |= tables
    return corpus


def _language_set(recording: Recording) -> str:
    if recording.labels.get("role") != "recognizer":
        return "languages"
    language = recording.labels.get("language", "")
    if not language.replace("-", "_").isidentifier():
        raise VoxcueError(f"{recording.id} has the language '{language}': give a code such as fi")
    return f"recognizer_{language}"


def _verification(folder: Path, recordings: list[Recording]) -> Corpus:
    corpus = Corpus(by_split(recordings), read_lists(folder / "trials"))
    if (folder / "segments.tsv").exists():
        corpus.sets["asr_train"] = _segments(folder / "segments.tsv", corpus.sets["train"])
    for split in ("dev", "eval"):
        if (table := folder / "reference" / f"{split}.tsv").exists():
            corpus.files[f"reference/{split}.txt"] = _joined(_segments(table, corpus.sets[split]))
    return corpus


def _segments(table: Path, recordings: list[Recording]) -> list[Recording]:
    """Transcribed stretches, each with its recording's labels and that one's id as `recording`."""
    wholes = {recording.id: recording for recording in recordings}
    problems: list[str] = []
    segments = []
    for number, row in read_rows(table, ("id", "recording", "start", "end"), problems).items():
        try:
            if (whole := wholes.get(row["recording"])) is None:
                raise VoxcueError(f"{row['recording']} is not in this table's split: remove it")
            part = parse_recording(row.pop("id"), whole.source, whole.is_command, row)
        except VoxcueError as error:
            problems.append(f"{table}:{number}: {error}")
            continue
        start = whole.start + part.start
        end = whole.end if part.end is None else whole.start + part.end
        labels = {**whole.labels, **part.labels}
        segments.append(
            replace(whole, id=part.id, start=start, end=end, seconds=None, labels=labels)
        )
    refuse(problems)
    return segments


def _joined(segments: list[Recording]) -> bytes:
    words: dict[str, list[str]] = defaultdict(list)
    for segment in sorted(segments, key=lambda s: (s.labels["recording"], s.start)):
        words[segment.labels["recording"]] += segment.labels.get("text", "").split()
    return keyed_lines(words)
