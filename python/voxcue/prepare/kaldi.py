"""An existing Kaldi setup: its data directories, trials, vectors and scores. All are only read."""

import logging
import shlex
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from glob import glob
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.data_dirs import read_scp
from voxcue.corpus.intake import read_data
from voxcue.corpus.lines import read_keyed
from voxcue.corpus.scores import read_scores
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.programs import kaldi_scratch
from voxcue.prepare.labels import labelled, with_lengths, with_speakers_joined, with_transcripts
from voxcue.prepare.layout import Corpus, TrialList, read_split_trials, refuse_shared_speakers
from voxcue.prepare.splits import complete

log = logging.getLogger(__name__)

Globs = str | Sequence[str]


def prepare(
    setup: Path,
    train: Globs,
    data: Globs,
    dev_trials: Globs,
    eval_trials: Globs,
    vectors: Globs,
    scores: Mapping[str, Globs],
) -> Corpus:
    """conf/kaldi.conf explains the options."""
    if not (training := _found(setup, train)):
        raise VoxcueError(f"{setup} has no {train}: name the background in [corpus] train")
    others = [p for p in _found(setup, data) if (p / "wav.scp").exists() and p not in training]
    speakers = {folder: _speakers(folder) for folder in others}
    corpus = Corpus({"train": _merged(r for p in training for r in read_setup_data(p, setup))})
    dev = _found(setup, dev_trials)
    tested = [path for path in _found(setup, eval_trials) if path not in dev]
    for split, paths in {"dev": dev, "eval": tested}.items():
        _add_split(corpus, split, paths, speakers, setup)
    corpus.sets = {name: with_lengths(recordings) for name, recordings in corpus.sets.items()}
    corpus = with_transcripts(complete(corpus))
    if indexes := _found(setup, vectors):
        corpus.files["embeddings.ark"] = _vectors(indexes, corpus)
    for system, patterns in scores.items():
        corpus.files |= _score_files(system, _found(setup, patterns), corpus)
    return corpus


def read_setup_data(folder: Path, setup: Path, track: str | int = "") -> list[Recording]:
    """Commands run as the setup's own jobs do, and stored features are noted as labels."""
    start = f"cd {shlex.quote(str(setup))} && "
    if (setup / "path.sh").exists():
        start += "{ . ./path.sh >&2; true; } && "
    indexes = {name: folder / f"{name}.scp" for name in ("feats", "vad")}
    stored = {name: read_scp(path) for name, path in indexes.items() if path.exists()}
    return [
        labelled(
            replace(r, source=start + r.source) if r.is_command else r,
            **{name: places.get(r.id, "") for name, places in stored.items()},
        )
        for r in read_data(folder, track)
    ]


def _add_split(
    corpus: Corpus,
    split: str,
    paths: Sequence[Path],
    speakers: Mapping[Path, Mapping[str, str]],
    setup: Path,
) -> None:
    """The longest list is the split's `core`."""
    read_folder = cache(lambda folder: read_setup_data(folder, setup))
    originals = {path.read_bytes(): path for path in reversed(paths)}.values()
    named = [(path, read_split_trials(path, split)) for path in sorted(originals)]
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
    tests. An original comes before the copies with longer names that recipes make of it.
    """
    left = set(ids)
    held = {folder: left & {*own, *own.values()} for folder, own in speakers.items()}
    avoided = {folder for folder, own in speakers.items() if not avoid.isdisjoint(own)}
    homes = {}
    while left:
        if not (useful := [folder for folder in held if held[folder] & left]):
            raise VoxcueError(
                f"{listing} has {len(left)} ids that are in no data directory but the background "
                f"({examples(sorted(left))}): name their directory in [corpus] data"
            )
        best = min(useful, key=lambda f: (f in avoided, -len(held[f] & left), len(f.name)))
        homes[best] = held[best] & left
        left -= homes[best]
    return homes


def _speakers(folder: Path) -> dict[str, str]:
    return read_keyed(folder / "utt2spk", []) if (folder / "utt2spk").exists() else {}


def _list_name(path: Path) -> str:
    return path.stem if path.suffix == ".trials" else f"{path.parent.name}-{path.name}"


def _merged(recordings: Iterable[Recording]) -> list[Recording]:
    merged: dict[str, Recording] = {}
    for r in recordings:
        first = merged.setdefault(r.id, r)
        if (first.source, first.start, first.track) != (r.source, r.start, r.track):
            raise VoxcueError(f"{r.id} is both {first.source} and {r.source}: narrow [corpus] data")
    return list(merged.values())


def _vectors(indexes: Sequence[Path], corpus: Corpus) -> bytes:
    wanted = {recording.id for recordings in corpus.sets.values() for recording in recordings}
    places: dict[str, str] = {}
    for index in indexes:
        for key, place in read_scp(index).items():
            if key in wanted and places.setdefault(key, place) != place:
                raise VoxcueError(
                    f"{key} has vectors at {places[key]} and {place}: "
                    "name one extractor's in [corpus] vectors"
                )
    if len(places) < len(wanted):
        log.warning("%d of %d recordings have no vector", len(wanted) - len(places), len(wanted))
    with kaldi_scratch() as kaldi:
        kaldi.write("in.txt", dict(sorted(places.items())))
        kaldi.run("copy-vector", "scp:in.txt", "ark:out.ark")
        return (kaldi.folder / "out.ark").read_bytes()


def _score_files(system: str, paths: Sequence[Path], corpus: Corpus) -> dict[str, bytes]:
    """For each list, the first file that scores all of its trials."""
    files = {}
    for name, listed in corpus.lists.items():
        faults = []
        for path in paths:
            try:
                read_scores(path, listed.trials)
            except (VoxcueError, IsADirectoryError) as fault:
                faults.append(fault)
            else:
                files[f"scores/{name}/{system}.scores"] = path.read_bytes()
                break
        else:
            log.warning("%s has no scores for %s: %s", system, name, examples(faults) or "no file")
    return files


def _found(setup: Path, patterns: Globs) -> list[Path]:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    names = (name for pattern in patterns for name in sorted(glob(pattern, root_dir=setup)))  # noqa: PTH207
    return [setup / name for name in dict.fromkeys(names)]
