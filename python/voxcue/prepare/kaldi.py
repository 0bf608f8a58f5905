"""An existing Kaldi setup: its data directories, trials and options. All are only read."""

import logging
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.loading import UnreadableAudio, load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.data_dirs import read_scp
from voxcue.corpus.intake import read_data
from voxcue.corpus.lines import read_keyed
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.config_files import Config, config_lines, read_config
from voxcue.prepare.kaldi_outputs import MixedVectors, score_files, vector_archive
from voxcue.prepare.kaldi_setups import (
    BACKGROUNDS,
    VECTORS,
    Globs,
    found,
    homes,
    named_lists,
    speakers_among,
)
from voxcue.prepare.labels import labelled, with_lengths, with_speakers_joined, with_transcripts
from voxcue.prepare.layout import Corpus, TrialList, refuse_shared_speakers
from voxcue.prepare.splits import complete

log = logging.getLogger(__name__)

KALDI_RATE = 16000
TRIED_FOR_AUDIO = 20
WITHOUT_CONFIG: Mapping[str, Config] = {
    "mfcc": {"sample-frequency": 8000, "num-ceps": 20, "low-freq": 20, "high-freq": 3700},
    "vad": {
        "vad-energy-threshold": 7.0,
        "vad-energy-mean-scale": 0.5,
        "vad-frames-context": 2,
        "vad-proportion-threshold": 0.3,
    },
}


def prepare(
    setup: Path,
    data: Globs,
    dev_trials: Globs,
    eval_trials: Globs,
    scores: Mapping[str, Globs],
    train: Globs = (),
    vectors: Globs = VECTORS,
    mfcc_config: str = "",
    vad_config: str = "",
    reuse_vad: bool = False,
) -> Corpus:
    """conf/kaldi.conf explains the options."""
    configs = _config(setup, "mfcc", mfcc_config) | _config(setup, "vad", vad_config)
    if not (training := found(setup, train) if train else found(setup, BACKGROUNDS)[:1]):
        raise VoxcueError(
            f"{setup} has no {train or ' or '.join(BACKGROUNDS)}: "
            "name the background in [corpus] train"
        )
    log.info("the background is %s", ", ".join(map(str, training)))
    stored = ("feats", "vad") if reuse_vad else ("feats",)
    if not any((folder / "wav.scp").exists() for folder in training):
        _require_audio([], setup, vectors)
    background = (r for folder in training for r in read_setup_data(folder, setup, stored=stored))
    corpus = Corpus({"train": _merged(background)}, files=configs)
    _require_audio(corpus.sets["train"], setup, vectors)
    others = [p for p in found(setup, data) if (p / "wav.scp").exists() and p not in training]
    dev = found(setup, dev_trials)
    tested = [path for path in found(setup, eval_trials) if path not in dev and path.is_file()]
    for split, paths in {"dev": dev, "eval": tested}.items():
        _add_split(corpus, split, paths, others, setup)
    corpus.sets = {name: with_lengths(recordings) for name, recordings in corpus.sets.items()}
    corpus = with_transcripts(complete(corpus))
    for split in ("dev", "eval"):
        corpus.sets[split] = _heard_anew(corpus.sets[split], reuse_vad)
    try:
        if indexes := found(setup, vectors):
            corpus.files["embeddings.ark"] = vector_archive(indexes, corpus, setup)
    except MixedVectors as mixture:
        if vectors is not VECTORS:
            raise
        log.warning("the setup's vectors are left out, since %s", mixture)
    for system, patterns in scores.items():
        corpus.files |= score_files(system, found(setup, patterns), corpus)
    return corpus


def read_setup_data(
    folder: Path, setup: Path, track: str | int = "", stored: Sequence[str] = ("feats", "vad")
) -> list[Recording]:
    """Commands run as the setup's own jobs do, and what is `stored` is noted as labels."""
    start = f"cd {shlex.quote(str(setup))} && "
    if (setup / "path.sh").exists():
        start += "{ . ./path.sh >&2; true; } && "
    indexes = {name: folder / f"{name}.scp" for name in stored}
    places = {name: read_scp(path) for name, path in indexes.items() if path.exists()}
    counts = folder / "utt2num_frames"
    frames = read_keyed(counts, []) if counts.exists() else {}

    def noted(r: Recording) -> Recording:
        if r.is_command:
            r = replace(r, source=start + r.source)
            # Or every command would be run once more, only for its length.
            if r.seconds is None and frames.get(r.id, "").isdecimal():
                r = replace(r, seconds=int(frames[r.id]) / FRAMES_PER_SECOND)
        return labelled(r, **{name: own.get(r.id, "") for name, own in places.items()})

    return [noted(recording) for recording in read_data(folder, track)]


def _config(setup: Path, kind: str, name: str) -> dict[str, bytes]:
    """The options that the streams `mfcc` and `vad` read."""
    if (path := setup / (name or f"conf/{kind}.conf")).is_file():
        rate = {"sample-frequency": KALDI_RATE} if kind == "mfcc" else {}
        options: Config = rate | read_config(path)
    elif name:
        raise VoxcueError(f"there is no {path}: correct [corpus] {kind}_config")
    else:
        log.info("there is no %s: if it has another name, give [corpus] %s_config", path, kind)
        options = WITHOUT_CONFIG[kind]
    return {f"{kind}.conf": config_lines(options).encode()}


def _heard_anew(recordings: Sequence[Recording], reuse_vad: bool) -> list[Recording]:
    """Trials are scored from the audio, as by a model pack, which cannot repeat Kaldi's dither."""
    if reuse_vad and (lacking := [r.id for r in recordings if "vad" not in r.labels]):
        raise VoxcueError(
            f"{len(lacking)} sides of the trials are in no vad.scp ({examples(lacking)}), and all "
            "need one kind of speech decisions: add theirs, or leave out [corpus] reuse_vad"
        )
    dropped = ("feats",) if reuse_vad else ("feats", "vad")
    return [
        replace(r, labels={name: label for name, label in r.labels.items() if name not in dropped})
        for r in recordings
    ]


def _add_split(
    corpus: Corpus, split: str, paths: Sequence[Path], folders: Sequence[Path], setup: Path
) -> None:
    read_folder = cache(lambda folder: read_setup_data(folder, setup, stored=["vad"]))
    named = list(named_lists(paths, split))
    ids = {key for *_, trials in named for key in (*trials.enrol_ids, *trials.test_ids)}
    speakers = {folder: speakers_among(folder, ids) for folder in folders} if ids else {}
    recordings: list[Recording] = []
    lists: dict[str, TrialList] = {}
    for name, path, trials in named:
        log.info("%s is %s", name, path)
        tests = homes(trials.test_ids, speakers, path)
        enrolled = homes(trials.enrol_ids, speakers, path, avoid=set(trials.test_ids))
        enrolments: dict[str, list[str]] = {}
        for folder, models in enrolled.items():
            for r in read_folder(folder):
                for model in {r.id, r.speaker} & models:
                    enrolments.setdefault(model, []).append(r.id)
                    recordings.append(r)
        recordings += [r for folder in tests for r in read_folder(folder) if r.id in tests[folder]]
        lists[name] = TrialList(trials, enrolments, path)
    corpus.sets[split] = _merged(recordings)
    refuse_shared_speakers(corpus.sets)
    corpus.sets[split] = with_speakers_joined(corpus.sets[split], lists.values())
    corpus.lists |= lists


def _merged(recordings: Iterable[Recording]) -> list[Recording]:
    merged: dict[str, Recording] = {}
    for r in recordings:
        first = merged.setdefault(r.id, r)
        if (first.source, first.start, first.track) != (r.source, r.start, r.track):
            raise VoxcueError(f"{r.id} is both {first.source} and {r.source}: narrow [corpus] data")
    return list(merged.values())


def _require_audio(recordings: Sequence[Recording], setup: Path, vectors: Globs) -> None:
    """A setup that has lost its audio may still have its vectors."""
    if not found(setup, vectors):
        return
    for recording in recordings[:: len(recordings) // TRIED_FOR_AUDIO + 1]:
        with suppress(UnreadableAudio):
            load_audio(recording, KALDI_RATE)
            return
    raise VoxcueError(
        f"the background of {setup} has no audio that can be read. Its vectors are enough for "
        'verification: use --conf conf/vectors.conf, or in your own conf include = "vectors.conf"'
    )
