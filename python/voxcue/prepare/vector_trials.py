"""The recordings behind a corpus's trial lists, where it has vectors and no audio."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pyarrow import compute

from voxcue.audio.recording import Recording
from voxcue.corpus.keyed import Keyed, as_numpy, strings
from voxcue.corpus.trials import Trials, read_enrolments
from voxcue.corpus.without_audio import Labels
from voxcue.errors import VoxcueError, examples
from voxcue.prepare.kaldi_setups import homes, named_lists, speakers_among
from voxcue.prepare.labels import with_speakers_joined
from voxcue.prepare.layout import TrialList

log = logging.getLogger(__name__)


def tested_split(
    split: str, paths: Sequence[Path], folders: Sequence[Path], places: Keyed
) -> tuple[dict[str, TrialList], Keyed, Labels]:
    """Its lists, its recordings' speakers, and the directories that told them."""
    lists, ids = {}, set[str]()
    are_named = len({p.stem for p in paths if p.stem.startswith(f"{split}-")}) == len(paths)
    for name, path, trials in named_lists(paths, split):
        name = path.stem if are_named else name
        log.info("%s is %s", name, path)
        lists[name] = TrialList(trials, _enrolments(trials, path, folders, places), path)
        ids.update(trials.test_ids, set(trials.enrol_ids).difference(lists[name].enrolments))
        ids.update(*lists[name].enrolments.values())
    keys, used = strings(list(ids)).sort(), []
    speakers = strings([None] * len(keys))  # type: ignore[list-item]
    for folder in sorted(folders, key=lambda folder: all(p.parent != folder for p in paths)):
        if speakers.null_count:
            more = compute.coalesce(speakers, Labels((folder,)).speakers.of(keys))
            used += [folder] if more.null_count < speakers.null_count else []
            speakers = more
    unlabelled = keys.filter(speakers.is_null())
    if unknown := unlabelled.filter(places.of(unlabelled).is_null()).to_pylist():
        raise VoxcueError(
            f"{' or '.join(map(str, paths))} has {len(unknown)} ids with no vector and in no "
            f"utt2spk ({examples(unknown)}): use the vectors' ids "
            f"({examples(places.keys[:9].to_pylist())}), or name their files in [corpus] vectors"
        )
    known = Keyed(keys, compute.coalesce(speakers, keys))
    return lists, _joined(known, list(lists.values())), Labels(tuple(used))


def _enrolments(
    trials: Trials, path: Path, folders: Sequence[Path], places: Keyed
) -> dict[str, list[str]]:
    """Of the models in LIST.enroll, and of the speakers that the list names."""
    listed = path.with_suffix(".enroll")
    given = read_enrolments(listed) if listed.exists() else {}
    enrolments = {model: given[model] for model in trials.enrol_ids if model in given}
    has_no_vector = as_numpy(places.of(strings(trials.enrol_ids)).is_null())
    if left := set(trials.enrol_ids[has_no_vector]).difference(given):
        tests = set(trials.test_ids)
        speakers = {folder: speakers_among(folder, left | tests) for folder in folders}
        left &= {speaker for own in speakers.values() for speaker in own.values()}
        for folder, models in homes(left, speakers, path, avoid=tests).items():
            for key, speaker in speakers[folder].items():
                if speaker in models:
                    enrolments.setdefault(speaker, []).append(key)
    return enrolments


def _joined(speakers: Keyed, lists: Sequence[TrialList]) -> Keyed:
    """Only target trials between two names have anything to join."""
    numbers = Keyed(speakers.keys, speakers.values.dictionary_encode().indices)
    telling = []
    for each in lists:
        trials = each.trials
        firsts = [each.enrolments.get(model, (model,))[0] for model in trials.enrol_ids]
        models, tests = (as_numpy(numbers.of(strings(own))) for own in (firsts, trials.test_ids))
        apart = models[trials.enrol] != tests[trials.test]
        if trials.is_target is not None and (apart & trials.is_target).any():
            telling.append(TrialList(trials.only(apart & trials.is_target), each.enrolments))
    if not telling:
        return speakers
    pairs = zip(*map(as_numpy, speakers), strict=True)
    recordings = [Recording(key, labels={"speaker": speaker}) for key, speaker in pairs]
    return Keyed(
        speakers.keys, strings([r.speaker for r in with_speakers_joined(recordings, telling)])
    )
