from collections import Counter

from voxcue.audio.recording import Recording
from voxcue.corpus.augment import augmented
from voxcue.corpus.sampling import AT_A_TIME, sample

CORPUS = [
    Recording(f"s{speaker}-v{video}-{n}", labels={"speaker": f"s{speaker}", "session": f"v{video}"})
    for speaker in range(50)
    for video in range(5)
    for n in range(6)
]


def test_a_sample_smaller_than_the_speakers_still_has_several_sessions_of_each():
    sessions = {(r.speaker, r.labels["session"]) for r in sample(CORPUS, 10 * AT_A_TIME)}
    assert list(Counter(speaker for speaker, _ in sessions).values()) == [AT_A_TIME] * 10


def test_a_sample_with_copies_has_those_of_a_smaller_sample():
    copies = augmented(CORPUS, ["tel", "far"], 2, seed=0)
    originals = Counter(r.original for r in sample([*CORPUS, *copies], 60))
    assert originals == {r.id: 3 for r in sample(CORPUS, 20)}
