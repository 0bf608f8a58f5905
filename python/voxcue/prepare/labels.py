"""What the preparations work out about recordings: lengths, transcripts and who is who."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from voxcue.audio.loading import duration
from voxcue.audio.recording import Recording
from voxcue.corpus.english import is_english
from voxcue.prepare.layout import Corpus, TrialList, keyed_lines


def labelled(recording: Recording, /, **labels: str) -> Recording:
    """Empty labels are left out."""
    return replace(recording, labels={**recording.labels, **{k: v for k, v in labels.items() if v}})


def with_lengths(recordings: Iterable[Recording]) -> list[Recording]:
    """From files' headers, so that jobs are of a size. Commands are too slow to ask."""
    return [
        r if r.is_command and r.end is None else replace(r, seconds=round(duration(r), 3))
        for r in recordings
    ]


def with_transcripts(corpus: Corpus) -> Corpus:
    """English `text` trains the recogniser if it is train's, and measures it otherwise."""

    def transcribed(split: str) -> list[Recording]:
        return [
            labelled(r, text=r.labels["text"].upper(), recording=r.id)
            for r in corpus.sets[split]
            if "text" in r.labels and is_english(r.labels.get("language", "en"))
        ]

    corpus.sets["asr_train"] = transcribed("train")
    for split in ("dev", "eval"):
        if words := {r.id: [r.labels["text"]] for r in transcribed(split)}:
            corpus.files[f"reference/{split}.txt"] = keyed_lines(words)
    return corpus


def with_speakers_joined(
    recordings: Sequence[Recording], lists: Iterable[TrialList]
) -> list[Recording]:
    """Evaluations hide who speaks in a test, but intervals need it, and target trials tell it."""
    from scipy.cluster.hierarchy import DisjointSet

    speakers = {recording.id: recording.speaker for recording in recordings}
    people = DisjointSet(speakers.values())
    for listed in lists:
        trials = listed.trials
        for trial in [] if trials.is_target is None else trials.is_target.nonzero()[0].tolist():
            model, test = trials.name(trial).split(" ")
            for key in listed.enrolments.get(model, [model]):
                if key in speakers and test in speakers:
                    people.merge(speakers[key], speakers[test])
    names: dict[str, str] = {}
    for person in people.subsets():
        names |= dict.fromkeys(person, min(person, key=lambda name: (name in speakers, name)))
    return [labelled(recording, speaker=names[recording.speaker]) for recording in recordings]
