import numpy as np

from voxcue.models.anchors import stretches

PHONE_FRAMES, WORD_PHONES = 10, 4
WORD_FRAMES = PHONE_FRAMES * WORD_PHONES


def heard_with_errors(words, random):
    phones = words.ravel().copy()
    wrong = random.random(len(phones)) < 0.4
    phones[wrong] = random.integers(1, 40, wrong.sum())
    starts = PHONE_FRAMES * np.arange(len(phones))
    return np.column_stack([starts, starts + PHONE_FRAMES, phones])


def test_cuts_are_true_despite_errors_and_a_missing_passage():
    random = np.random.default_rng(0)
    spoken = random.integers(1, 40, (1000, WORD_PHONES))
    kept = np.r_[:300, 400:1000]
    cut = stretches(spoken[kept].tolist(), heard_with_errors(spoken, random), 1000 * WORD_FRAMES)
    assert len(cut) > 20
    assert all(frames.start == kept[words.start] * WORD_FRAMES for words, frames in cut)
    assert sum(len(kept[words]) for words, _ in cut) == len(kept)
    assert sum(frames.stop - frames.start for _, frames in cut) == 1000 * WORD_FRAMES


def test_nothing_heard_leaves_one_stretch():
    assert stretches([[1, 2]], np.zeros((0, 3), int), 50) == [(slice(0, 1), slice(0, 50))]
