"""An existing Kaldi setup: its data directories, trials and options. All are only read."""

import logging
import shlex
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from glob import glob
from pathlib import Path

from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.recording import Recording
from voxcue.corpus.data_dirs import read_scp
from voxcue.corpus.intake import read_data
from voxcue.corpus.lines import numbered_fields, read_keyed
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.config_files import Config, config_lines, read_config
from voxcue.prepare.kaldi_outputs import MixedVectors, score_files, vector_archive
from voxcue.prepare.labels import labelled, with_lengths, with_speakers_joined, with_transcripts
from voxcue.prepare.layout import Corpus, TrialList, read_split_trials, refuse_shared_speakers
from voxcue.prepare.splits import complete

log = logging.getLogger(__name__)

Globs = str | Sequence[str]

BACKGROUNDS = ("data/train", "data/swbd_sre", "data/sre")
VECTORS = ("exp/*/[ix]vector.scp", "exp/*/*/[ix]vector.scp")
KALDI_RATE = 16000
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
    if not (training := _found(setup, train) if train else _found(setup, BACKGROUNDS)[:1]):
        raise VoxcueError(
            f"{setup} has no {train or ' or '.join(BACKGROUNDS)}: "
            "name the background in [corpus] train"
        )
    log.info("the background is %s", ", ".join(map(str, training)))
    stored = ("feats", "vad") if reuse_vad else ("feats",)
    background = (r for folder in training for r in read_setup_data(folder, setup, stored=stored))
    corpus = Corpus({"train": _merged(background)}, files=configs)
    others = [p for p in _found(setup, data) if (p / "wav.scp").exists() and p not in training]
    dev = _found(setup, dev_trials)
    tested = [path for path in _found(setup, eval_trials) if path not in dev and path.is_file()]
    for split, paths in {"dev": dev, "eval": tested}.items():
        _add_split(corpus, split, paths, others, setup)
    corpus.sets = {name: with_lengths(recordings) for name, recordings in corpus.sets.items()}
    corpus = with_transcripts(complete(corpus))
    for split in ("dev", "eval"):
        corpus.sets[split] = _heard_anew(corpus.sets[split], reuse_vad)
    try:
        if indexes := _found(setup, vectors):
            corpus.files["embeddings.ark"] = vector_archive(indexes, corpus, setup)
    except MixedVectors as mixture:
        if vectors is not VECTORS:
            raise
        log.warning("the setup's vectors are left out, since %s", mixture)
    for system, patterns in scores.items():
        corpus.files |= score_files(system, _found(setup, patterns), corpus)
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
    """The longest list is the split's `core`."""
    read_folder = cache(lambda folder: read_setup_data(folder, setup, stored=["vad"]))
    originals = {path.read_bytes(): path for path in reversed(paths)}.values()
    named = [(path, read_split_trials(path, split)) for path in sorted(originals)]
    ids = {key for _, trials in named for key in (*trials.enrol_ids, *trials.test_ids)}
    speakers = {folder: _speakers(folder, ids) for folder in folders} if ids else {}
    recordings: list[Recording] = []
    lists: dict[str, TrialList] = {}
    for path, trials in sorted(named, key=lambda pair: -len(pair[1])):
        name = f"{split}-{_list_name(path) if lists else 'core'}"
        log.info("%s is %s", name, path)
        tests = _homes(trials.test_ids, speakers, path)
        homes = _homes(trials.enrol_ids, speakers, path, avoid=set(trials.test_ids))
        enrolments: dict[str, list[str]] = {}
        for folder, models in homes.items():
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


def _homes(
    ids: Iterable[str],
    speakers: Mapping[Path, Mapping[str, str]],
    listing: Path,
    avoid: Set[str] = frozenset(),
) -> dict[Path, set[str]]:
    """The directories that hold most of the ids, as utterances or as speakers.

    Directories with utterances to `avoid` come last, so that speakers are not enrolled from their
    tests. Those that the recipe itself worked on, which have a vad.scp, come first. An original
    comes before the copies with longer names that recipes make of it.
    """
    left = set(ids)
    held = {folder: left & {*own, *own.values()} for folder, own in speakers.items()}
    avoided = {folder for folder, own in speakers.items() if not avoid.isdisjoint(own)}
    unused = {folder for folder in speakers if not (folder / "vad.scp").exists()}
    homes = {}
    while left:
        if not (useful := [folder for folder in held if held[folder] & left]):
            raise VoxcueError(
                f"{listing} has {len(left)} ids that are in no data directory but the background "
                f"({examples(sorted(left))}): name their directory in [corpus] data"
            )
        best = min(
            useful, key=lambda f: (f in avoided, f in unused, -len(held[f] & left), len(f.name))
        )
        homes[best] = held[best] & left
        left -= homes[best]
    return homes


def _speakers(folder: Path, ids: Set[str]) -> dict[str, str]:
    """Only the lines with one of `ids`: a recipe's augmented copies run to millions."""
    lines = numbered_fields(folder / "utt2spk") if (folder / "utt2spk").exists() else ()
    return {words[0]: words[-1] for _, words in lines if not ids.isdisjoint(words)}


def _list_name(path: Path) -> str:
    return path.stem if path.suffix == ".trials" else f"{path.parent.name}-{path.name}"


def _merged(recordings: Iterable[Recording]) -> list[Recording]:
    merged: dict[str, Recording] = {}
    for r in recordings:
        first = merged.setdefault(r.id, r)
        if (first.source, first.start, first.track) != (r.source, r.start, r.track):
            raise VoxcueError(f"{r.id} is both {first.source} and {r.source}: narrow [corpus] data")
    return list(merged.values())


def _found(setup: Path, patterns: Globs) -> list[Path]:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    names = (name for pattern in patterns for name in sorted(glob(pattern, root_dir=setup)))  # noqa: PTH207
    return [setup / name for name in dict.fromkeys(names)]
