"""A user's own audio: a folder of speakers, a recording table or a Kaldi data directory."""

from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.prepare.kaldi import read_setup_data
from voxcue.prepare.labels import with_lengths, with_transcripts
from voxcue.prepare.layout import Corpus, read_lists
from voxcue.prepare.splits import by_split, complete


def prepare(path: Path) -> Corpus:
    recordings = read_own_data(path)
    if not any("split" in recording.labels for recording in recordings):
        return with_transcripts(complete(Corpus({"train": recordings})))
    lists = read_lists((path if path.is_dir() else path.parent) / "trials")
    return with_transcripts(complete(Corpus(by_split(recordings), lists)))


def read_own_data(path: Path) -> list[Recording]:
    path = path.resolve()
    if (path / "wav.scp").exists() and path.parent.name == "data":
        return with_lengths(read_setup_data(path, setup=path.parents[1]))
    return with_lengths(read_data(path))
