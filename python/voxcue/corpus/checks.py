"""What is wrong with recordings that are well described: their audio, and their labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.audio.speech import RATE, find_speech, why_none
from voxcue.errors import VoxcueError


def audio_problems(recording: Recording) -> Iterator[str]:
    try:
        samples = load_audio(recording, RATE)
    except VoxcueError as error:
        yield str(error)
        return
    if not find_speech(samples).kept.any():
        yield f"{recording.id} is {why_none(samples)}: it will be skipped"


def label_problems(recordings: Sequence[Recording]) -> Iterator[str]:
    spellings = defaultdict(set)
    for label, value in {pair for recording in recordings for pair in recording.labels.items()}:
        if label not in ("text", "split"):
            spellings[label, value.casefold()].add(value)
    for (label, _), own in sorted(spellings.items()):
        if len(own) > 1:
            yield f"the {label}s {' and '.join(sorted(own))} differ only in case: spell them alike"
    for label in ("split", "gender"):
        values = defaultdict(set)
        for recording in recordings:
            if label in recording.labels:
                values[recording.speaker].add(recording.labels[label].lower())
        for speaker, own in values.items():
            if len(own) > 1:
                yield f"speaker {speaker} has the {label}s {' and '.join(sorted(own))}: keep one"
