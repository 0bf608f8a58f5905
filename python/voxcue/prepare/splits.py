"""Splitting speakers into train, dev and eval, and making trials where a corpus has none."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, zip_longest

import xxhash

from voxcue.audio.recording import Recording
from voxcue.corpus.trials import Trials
from voxcue.errors import VoxcueError, examples
from voxcue.prepare.layout import SPLITS, Corpus, TrialList

log = logging.getLogger(__name__)


HELD_OUT_SHARE = 0.2
FEWEST_SPEAKERS = 2
MOST_HELD_OUT = 200
MOST_PER_SPEAKER = 20
MOST_NONTARGETS = 200_000


class NoTrials(VoxcueError):
    """A corpus that cannot serve verification, though it may serve labels."""


def by_split(recordings: Sequence[Recording]) -> dict[str, list[Recording]]:
    """Sort recordings by their `split` label."""
    sets = _grouped(recordings, lambda r: r.labels.get("split", "").lower())
    if strays := [r.id for name in sets if name not in SPLITS for r in sets[name]]:
        raise NoTrials(
            f"{len(strays)} recordings are in no split ({examples(strays)}): "
            "give train, dev or eval in the column `split`"
        )
    return {split: sets.get(split, []) for split in SPLITS}


def complete(corpus: Corpus, most_nontargets: int = MOST_NONTARGETS) -> Corpus:
    """Hold training speakers out for dev or eval where those are empty, and make their trials."""
    lacking = [split for split in ("dev", "eval") if not corpus.sets.get(split)]
    if lacking:
        corpus.sets |= _hold_out(corpus.sets["train"], lacking)
        corpus.held_out = lacking
    for split in ("dev", "eval"):
        if not any(name.startswith(split) for name in corpus.lists):
            corpus.lists[f"{split}-core"] = TrialList(
                make_trials(corpus.sets[split], split, most_nontargets)
            )
    return corpus


def make_trials(
    recordings: Sequence[Recording], split: str, most_nontargets: int = MOST_NONTARGETS
) -> Trials:
    """Pairs of one gender, with targets from different sessions, as far as the data allows."""
    speakers = [
        _in_turn(_grouped(_shuffled(own), _session).values())[:MOST_PER_SPEAKER]
        for own in _grouped(recordings, lambda r: r.speaker).values()
    ]
    same_speaker = [pair for own in speakers for pair in combinations(own, 2)]
    targets = [(one, other) for one, other in same_speaker if _session(one) != _session(other)]
    if same_speaker and not targets:
        log.warning("%s: no speaker has two sessions, so its error rates will be too low", split)
        targets = same_speaker
    pool = _shuffled(recording for own in speakers for recording in own)
    reach = max(1, most_nontargets // len(pool))
    genders = _grouped(pool, _gender).values()
    nontargets = [p for own in genders for p in _strangers(own, reach)] or [
        *_strangers(pool, reach)
    ]
    if not targets or not nontargets:
        raise NoTrials(f"{split} is too small for trials: give it two speakers, one of them twice")
    pairs = targets + nontargets
    return Trials.from_rows(sorted((a.id, b.id, a.speaker == b.speaker) for a, b in pairs))


def _hold_out(recordings: Sequence[Recording], splits: Sequence[str]) -> dict[str, list[Recording]]:
    """Speakers with several sessions go first, and the genders take turns."""
    speakers = _grouped(recordings, lambda r: r.speaker)
    able = [name for name in sorted(speakers, key=_hash) if len(speakers[name]) > 1]
    count = min(MOST_HELD_OUT, max(FEWEST_SPEAKERS, round(HELD_OUT_SHARE * len(able))))
    if min(len(able), len(speakers) - FEWEST_SPEAKERS) < count * len(splits):
        raise NoTrials(
            f"{len(speakers)} speakers, {len(able)} of them with several recordings, are too few "
            f"to hold out {' and '.join(splits)}: give at least {count * len(splits)} with several "
            f"and {FEWEST_SPEAKERS} more, as a subfolder each, a `speaker` column or utt2spk"
        )
    genders = _grouped(able, lambda name: _gender(speakers[name][0]))
    order = _in_turn(genders[gender] for gender in sorted(genders))
    order.sort(key=lambda name: len({_session(r) for r in speakers[name]}) == 1)
    chosen = sorted(order[: count * len(splits)], key=lambda name: _gender(speakers[name][0]))
    split_of = {name: splits[index % len(splits)] for index, name in enumerate(chosen)}
    log.info("held out %d speakers for %s", count, " and as many for ".join(splits))
    return _grouped(recordings, lambda r: split_of.get(r.speaker, "train"))


def _strangers(pool: Sequence[Recording], reach: int) -> Iterator[tuple[Recording, Recording]]:
    for index, one in enumerate(pool):
        for other in pool[index + 1 : index + 1 + reach]:
            if one.speaker != other.speaker:
                yield one, other


def _grouped[T](items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _in_turn[T](groups: Iterable[list[T]]) -> list[T]:
    return [item for turn in zip_longest(*groups) for item in turn if item is not None]


def _shuffled(recordings: Iterable[Recording]) -> list[Recording]:
    return sorted(recordings, key=lambda recording: _hash(recording.id))


def _hash(name: str) -> int:
    return xxhash.xxh3_64_intdigest(name.encode())


def _session(recording: Recording) -> str:
    """Augmented copies, and cuts of one file, are of one session unless a label says otherwise."""
    return recording.labels.get("session") or recording.labels.get("original") or recording.source


def _gender(recording: Recording) -> str:
    return recording.labels.get("gender", "")
