"""LibriSpeech: SUBSET/SPEAKER/CHAPTER/*.flac, with a chapter as a session."""

from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.folders import read_audio_folder
from voxcue.corpus.lines import numbered_fields, read_keyed, refuse
from voxcue.errors import VoxcueError
from voxcue.prepare.labels import labelled, with_lengths, with_transcripts
from voxcue.prepare.layout import Corpus
from voxcue.prepare.splits import complete

SUBSETS = {"train": "train-*/", "dev": "dev-*/", "eval": "test-*/"}


def prepare(folder: Path) -> Corpus:
    if (folder / "LibriSpeech").is_dir():
        folder /= "LibriSpeech"
    if not any(folder.glob(SUBSETS["train"])):
        raise VoxcueError(f"{folder} has no training subset: unpack train-clean-100 or another")
    genders = _genders(folder / "SPEAKERS.TXT")
    sets = {
        split: [r for subset in sorted(folder.glob(pattern)) for r in _subset(subset, genders)]
        for split, pattern in SUBSETS.items()
    }
    return with_transcripts(complete(Corpus(sets)))


def _genders(path: Path) -> dict[str, str]:
    """Lines of `ID | SEX | SUBSET | MINUTES | NAME`, and comments after a semicolon."""
    rows = ("".join(fields).split("|") for _, fields in numbered_fields(path))
    return {row[0]: row[1].lower() for row in rows if row[0].isdecimal() and len(row) > 1}


def _subset(folder: Path, genders: dict[str, str]) -> list[Recording]:
    problems: list[str] = []
    texts: dict[str, str] = {}
    for path in folder.glob("*/*/*.trans.txt"):
        texts |= read_keyed(path, problems)
    recordings = read_audio_folder(folder, problems)
    refuse(problems)
    return with_lengths(
        labelled(r, gender=genders.get(r.speaker, ""), text=texts.get(r.id, "")) for r in recordings
    )
