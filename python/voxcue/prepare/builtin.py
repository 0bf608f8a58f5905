"""The built-in pack's corpus: audiobooks to train on, and many kinds of speech to calibrate on.

Only LibriSpeech's speakers are in `train`, so the pack holds no vector of anyone else.
"""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from zlib import crc32

import numpy as np

from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.corpus.trials import Trials
from voxcue.prepare.layout import Corpus, TrialList
from voxcue.prepare.splits import by_split

TRAINING_SECONDS = (3, 6, 12, 24)
TESTED_SECONDS = ((3, 6), (12, 30))
"""A side of dev or eval gives one cut of a short length, and then one of a long one."""
CLIPS, ENROLLED = 5, 3
JOINED_SPEAKERS, RATE = 40, 16000
MOST_TARGETS, MOST_NONTARGETS = 600, 10_000
"""In a list, so that each kind of speech weighs about the same."""


def prepare(folder: Path) -> Corpus:
    books = by_split([r for r in read_data(folder / "verification") if r.end is None])
    corpus = Corpus({"train": [_cut(r, 0, TRAINING_SECONDS) for r in books["train"]]})
    for split in ("dev", "eval"):
        shorts = [_cut(r, 0, TESTED_SECONDS[0]) for r in books[split]]
        longs = [_cut(r, max(TESTED_SECONDS[0]), TESTED_SECONDS[1]) for r in books[split]]
        _add(corpus, f"{split}-books", shorts + longs)
        _add_enrolments(corpus, f"{split}-books", shorts + longs)

    learners = _by_speaker(read_data(folder / "proficiency"))
    kinds = {
        "home": read_data(folder / "field/home"),
        "children": read_data(folder / "field/children"),
        "learners": [clip for own in learners[JOINED_SPEAKERS:] for clip in own[:CLIPS]],
        "learners_long": [
            _joined(corpus, own[part::3]) for own in learners[:JOINED_SPEAKERS] for part in range(3)
        ],
    }
    for kind, clips in kinds.items():
        clips = [_labelled(clip, clip.id) for clip in clips]
        # Callers may share one line, or each have their own.
        calls = [_by_telephone(r, r.speaker if kind == "learners" else kind) for r in clips]
        _add(corpus, f"dev-{kind}", clips)
        _add(corpus, f"dev-{kind}-tel", calls)
        _add_enrolments(corpus, f"dev-{kind}", clips)
    return corpus


def _labelled(recording: Recording, key: str) -> Recording:
    """Without a session of its own, a clip counts as one."""
    kept = ("speaker", "gender", "session", "channel")
    labels = {name: value for name, value in recording.labels.items() if name in kept}
    return replace(recording, id=key, labels={"session": recording.id, **labels})


def _cut(side: Recording, start: float, lengths: Sequence[int]) -> Recording:
    end = min(start + lengths[_hash(side.id) % len(lengths)], side.seconds or np.inf)
    return replace(_labelled(side, f"{side.id}-{start}"), start=start, end=end, seconds=None)


def _by_telephone(clip: Recording, line: str) -> Recording:
    return replace(clip, id=f"{clip.id}-tel", effect=f"tel:{_hash(line)}")


def _joined(corpus: Corpus, clips: Sequence[Recording]) -> Recording:
    import soundfile

    name, coded = f"joined/{clips[0].id}.flac", io.BytesIO()
    samples = np.concatenate([load_audio(clip, RATE) for clip in clips])
    soundfile.write(coded, samples.clip(-1, 1), RATE, format="FLAC")
    corpus.files[name] = coded.getvalue()
    return replace(clips[0], source=str(Path("data", name).resolve()), seconds=len(samples) / RATE)


def _add(corpus: Corpus, name: str, recordings: Sequence[Recording]) -> None:
    corpus.sets.setdefault(name.partition("-")[0], []).extend(recordings)
    models = {recording.id: [recording] for recording in recordings}
    corpus.lists[name] = TrialList(_trials(models, recordings, lambda key, test: key < test))


def _add_enrolments(corpus: Corpus, name: str, recordings: Sequence[Recording]) -> None:
    models = {
        f"{own[0].speaker}-many": own[:ENROLLED]
        for own in _by_speaker(recordings)
        if len(own) > ENROLLED
    }
    if models:
        enrolments = {key: [recording.id for recording in own] for key, own in models.items()}
        corpus.lists[f"{name}-many"] = TrialList(_trials(models, recordings), enrolments)


def _trials(
    models: dict[str, list[Recording]],
    tests: Sequence[Recording],
    is_wanted: Callable[[str, str], bool] = lambda key, test: True,
) -> Trials:
    """A sample of the pairs of one gender that share no session."""
    rows = [
        (key, test.id, test.speaker == own[0].speaker)
        for key, own in models.items()
        for test in tests
        if is_wanted(key, test.id)
        and test.labels.get("gender") == own[0].labels.get("gender")
        and all(test.labels["session"] != each.labels["session"] for each in own)
    ]
    rows.sort(key=lambda row: _hash(f"{row[0]} {row[1]}"))
    targets, nontargets = ([row for row in rows if row[2] == kind] for kind in (True, False))
    return Trials.from_rows(sorted(targets[:MOST_TARGETS] + nontargets[:MOST_NONTARGETS]))


def _by_speaker(recordings: Iterable[Recording]) -> list[list[Recording]]:
    ordered = sorted(recordings, key=lambda r: (_hash(r.speaker), r.id))
    return [list(own) for _, own in groupby(ordered, lambda recording: recording.speaker)]


def _hash(name: str) -> int:
    return crc32(name.encode())
