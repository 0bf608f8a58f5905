"""A user's own audio: a folder of speakers, a recording table or a Kaldi data directory."""

from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.corpus.leaks import parts, shared_audio, unnamed_speakers
from voxcue.corpus.lines import refuse
from voxcue.prepare.kaldi import read_setup_data
from voxcue.prepare.labels import with_lengths, with_transcripts
from voxcue.prepare.layout import Corpus, read_lists
from voxcue.prepare.splits import by_split, complete


def prepare(path: Path, track: str | int = "", speaker_level: int = 1) -> Corpus:
    recordings = read_own_data(path, track, speaker_level)
    if not any("split" in recording.labels for recording in recordings):
        refuse(list(shared_audio(parts(recordings))))
        return with_transcripts(complete(Corpus({"train": recordings})))
    lists = read_lists((path if path.is_dir() else path.parent) / "trials")
    return with_transcripts(complete(Corpus(by_split(recordings), lists)))


def read_own_data(path: Path, track: str | int = "", speaker_level: int = 1) -> list[Recording]:
    path = path.resolve()
    if (path / "wav.scp").exists() and path.parent.name == "data":
        recordings = read_setup_data(path, path.parents[1], track)
    else:
        recordings = read_data(path, track, speaker_level)
    refuse(unnamed_speakers(recordings))
    return with_lengths(recordings)
