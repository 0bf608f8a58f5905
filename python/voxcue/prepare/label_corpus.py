"""A corpus for labels alone: no trials, and no speaker held out for them."""

import logging
from collections.abc import Mapping, Sequence

from voxcue.audio.recording import Recording
from voxcue.corpus.naming import column_named
from voxcue.errors import VoxcueError
from voxcue.prepare.classes import can_be_learnt, class_sizes, classes_of, described, with_classes
from voxcue.prepare.labels import labelled
from voxcue.prepare.layout import Corpus

log = logging.getLogger(__name__)

KNOWN_LABELS = ("nativeness", "proficiency", "language")
"""Any corpus that has these columns gets their detectors."""
SPLIT_COLUMNS = ("set", "subset", "partition")
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("eval", "evaluation", "test", "testing"), "eval"),
}
NOT_TRAINING = ("dev", "eval", "asr_train")


def known_labels(recordings: Sequence[Recording]) -> list[str]:
    return [label for label in KNOWN_LABELS if can_be_learnt(class_sizes(recordings, label))]


def with_known_classes(recordings: list[Recording]) -> list[Recording]:
    training = [r for r in recordings if r.labels.get("split", "train").lower() == "train"]
    for label in KNOWN_LABELS:
        if classes := classes_of(training, recordings, label):
            recordings = with_classes(recordings, label, label, classes)
    return recordings


def without_trials(corpus: Corpus, labels: Sequence[str], owner: object) -> Corpus:
    """With each label's classes under its name. Refuses a label that cannot be learnt."""
    sets = dict(corpus.sets)
    for split in corpus.held_out:
        sets["train"] = sets["train"] + sets.pop(split)
    columns = sorted({name for rows in sets.values() for r in rows for name in r.labels})
    named = {label: column_named(label, columns, owner) for label in labels if label != "channel"}
    for label, column in named.items():
        classes = classes_of(_training(sets), [r for rows in sets.values() for r in rows], column)
        sets = {name: with_classes(rows, label, column, classes) for name, rows in sets.items()}
        if not can_be_learnt(sizes := class_sizes(_training(sets), label)):
            raise VoxcueError(described(sizes, label))
        log.info(described(sizes, label))
    return Corpus(sets, files=corpus.files, shares_speakers=list(labels) == ["speaker"])


def own_corpus(recordings: Sequence[Recording], labels: Sequence[str], owner: object) -> Corpus:
    """Only the rows that have a label, since nothing else would be learnt from the others."""
    if not any("speaker" in r.labels for r in recordings):
        if "speaker" in labels:
            raise VoxcueError(f"{owner} names no speakers: give --columns 'speaker=NAME'")
        log.warning(
            "%s names no speakers, so each file counts as one. If someone speaks in several, the "
            "figures will be too good: name their column with --columns 'speaker=NAME'",
            owner,
        )
        firsts = {r.source: r.id for r in reversed(recordings)}
        recordings = [labelled(r, speaker=firsts[r.source]) for r in recordings]
    corpus = without_trials(Corpus(_splits(recordings, owner)), labels, owner)
    if "channel" not in labels:  # which every row gets
        for name, rows in corpus.sets.items():
            corpus.sets[name] = [r for r in rows if r.labels.keys() & labels]
    if blank := len(recordings) - sum(map(len, corpus.sets.values())):
        log.info("%d recordings have no %s, and are left out", blank, " or ".join(labels))
    return corpus


def _training(sets: Mapping[str, Sequence[Recording]]) -> list[Recording]:
    return [r for name, rows in sets.items() if name not in NOT_TRAINING for r in rows]


def _splits(recordings: Sequence[Recording], owner: object) -> dict[str, list[Recording]]:
    """Without any `train`, the first split trains: VoxCeleb calls it `dev`."""

    def values(column: str) -> set[str]:
        return {r.labels.get(column, "").lower() for r in recordings}

    fitting = (name for name in SPLIT_COLUMNS if values(name) <= SPLIT_NAMES.keys())
    column = "split" if values("split") != {""} else next(fitting, "")
    if len(values(column)) == 1:
        return {"train": list(recordings)}
    without = f"--columns '{column}=' tests in folds instead"
    if strays := sorted(values(column) - SPLIT_NAMES.keys()):
        what = f"the split '{strays[0]}'" if strays[0] else "rows without a split"
        raise VoxcueError(f"{owner} has {what}: give train, dev or test ({without})")
    log.info("the column %s says which rows train (%s)", column, without)
    sets: dict[str, list[Recording]] = {}
    for r in recordings:
        sets.setdefault(SPLIT_NAMES[r.labels[column].lower()], []).append(r)
    if "train" not in sets:
        sets["train"] = sets.pop(min(sets))
    return sets
