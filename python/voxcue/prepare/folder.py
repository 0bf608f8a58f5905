"""A user's own audio: a folder of speakers, a recording table or a Kaldi data directory."""

import logging
from collections.abc import Sequence
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data, relabelled
from voxcue.corpus.leaks import parts, shared_audio, unnamed_speakers
from voxcue.corpus.lines import refuse
from voxcue.prepare.kaldi import read_setup_data
from voxcue.prepare.label_corpus import known_labels, own_corpus, with_known_classes
from voxcue.prepare.labels import with_lengths, with_transcripts
from voxcue.prepare.layout import Corpus, read_lists
from voxcue.prepare.splits import NoTrials, by_split, complete

log = logging.getLogger(__name__)


def prepare(
    path: Path,
    track: str | int = "",
    speaker_level: int = 1,
    columns: str = "",
    audio: str = "",
    label_columns: Sequence[str] = (),
) -> Corpus:
    recordings = _read(path, track, speaker_level, columns, audio)
    if label_columns:
        return _for_labels(path, recordings, label_columns)
    recordings = with_known_classes(recordings)
    try:
        return _for_trials(path, recordings)
    except NoTrials as error:
        if not (labels := known_labels(recordings)):
            raise NoTrials(f"{error}. To learn a column of labels instead, give --labels") from None
        log.info("This corpus gives no trials, so only %s is learnt (%s)", ", ".join(labels), error)
        return _for_labels(path, recordings, labels)


def read_own_data(path: Path) -> list[Recording]:
    return _checked(_read(path))


def _for_trials(path: Path, recordings: list[Recording]) -> Corpus:
    recordings = _checked(recordings)
    if not any("split" in recording.labels for recording in recordings):
        refuse(list(shared_audio(parts(recordings))))
        return with_transcripts(complete(Corpus({"train": recordings})))
    lists = read_lists((path if path.is_dir() else path.parent) / "trials")
    return with_transcripts(complete(Corpus(by_split(recordings), lists)))


def _for_labels(path: Path, recordings: list[Recording], labels: Sequence[str]) -> Corpus:
    corpus = own_corpus(recordings, labels, path)
    corpus.sets = {name: _checked(rows) for name, rows in corpus.sets.items()}
    refuse(list(shared_audio(parts(corpus.sets["train"]))))
    return corpus


def _read(
    path: Path, track: str | int = "", speaker_level: int = 1, columns: str = "", audio: str = ""
) -> list[Recording]:
    path = path.resolve()
    if (path / "wav.scp").exists() and path.parent.name == "data":
        return relabelled(read_setup_data(path, path.parents[1], track), columns, path)
    return read_data(path, track, speaker_level, columns, audio)


def _checked(recordings: list[Recording]) -> list[Recording]:
    refuse(unnamed_speakers(recordings))
    return with_lengths(recordings)
