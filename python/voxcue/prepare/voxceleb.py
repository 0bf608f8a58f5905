"""VoxCeleb 1 and 2: SPEAKER/VIDEO/CLIP at any depth, with a video as a session."""

import re
from collections.abc import Mapping
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.folders import audio_files
from voxcue.corpus.lines import refuse
from voxcue.corpus.tables import read_rows
from voxcue.corpus.trials import Trials, read_key
from voxcue.errors import VoxcueError
from voxcue.prepare.labels import labelled, with_lengths
from voxcue.prepare.layout import Corpus, TrialList
from voxcue.prepare.splits import complete


def prepare(folder: Path, trials: Mapping[str, str]) -> Corpus:
    """Every speaker that a list of `trials` names is kept out of training."""
    lists = {f"eval-{name}": _trial_list(folder, file) for name, file in trials.items()}
    tested = {key for t in lists.values() for key in (*t.trials.enrol_ids, *t.trials.test_ids)}
    tested_speakers = {key.partition("-")[0] for key in tested}
    clips = _clips(folder)
    sets = {
        "train": with_lengths(clip for clip in clips if clip.speaker not in tested_speakers),
        "eval": with_lengths(clip for clip in clips if clip.id in tested),
    }
    corpus = complete(Corpus(sets, lists))
    dev = corpus.lists["dev-core"].trials  # they name only a few of a speaker's many clips
    named = {*dev.enrol_ids, *dev.test_ids}
    corpus.sets["dev"] = [clip for clip in corpus.sets["dev"] if clip.id in named]
    return corpus


def _clips(folder: Path) -> list[Recording]:
    genders = _genders(folder)
    clips = {}
    for path in audio_files(folder):
        speaker, video = path.parent.parent.name, path.parent.name
        if re.fullmatch(r"id\d{5}", speaker):
            clip = Recording(_clip_id(f"{speaker}/{video}/{path.name}"), str(path))
            gender = genders.get(speaker, "")
            clips[clip.id] = labelled(clip, speaker=speaker, session=video, gender=gender)
    if not clips:
        raise VoxcueError(f"{folder} has no files like id10001/VIDEO/00001.wav: unpack them there")
    return list(clips.values())


def _clip_id(path: str) -> str:
    """As Kaldi's recipes name them, so that their vectors fit."""
    return path.partition(".")[0].replace("/", "-")


def _genders(folder: Path) -> dict[str, str]:
    problems: list[str] = []
    tables = [read_rows(path, ["gender"], problems) for path in _near_top(folder, "vox?_meta.csv")]
    refuse(problems)
    return {next(iter(row.values())): row["gender"] for rows in tables for row in rows.values()}


def _trial_list(folder: Path, name: str) -> TrialList:
    if not (paths := _near_top(folder, name)):
        raise VoxcueError(f"{folder} has no {name}: put it there, or change [corpus] trials")
    listed, is_target = read_key(paths[0])
    enrol, test = listed.enrol_ids[listed.enrol], listed.test_ids[listed.test]
    rows = zip(map(_clip_id, enrol), map(_clip_id, test), is_target, strict=True)
    return TrialList(Trials.from_rows(rows), origin=paths[0])


def _near_top(folder: Path, pattern: str) -> list[Path]:
    return [*sorted(folder.glob(pattern)), *sorted(folder.glob(f"*/{pattern}"))]
