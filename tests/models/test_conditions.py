import numpy as np
import pytest

from voxcue.models.conditions import conditions, train_conditions

SIZE = 40
LINE = np.eye(SIZE)[:3].sum(axis=0)
VOICES = np.random.default_rng(0).normal(size=(SIZE // 2, SIZE))


def recordings(speakers, seed, each=4):
    """Voices in half of the dimensions, a telephone line, and noise that falls with the seconds."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(speakers), each)
    voices = random.normal(size=(speakers, SIZE // 2)) @ VOICES
    seconds, on_line = random.choice([2, 30], len(who)), random.random(len(who)) < 0.5
    noise = random.normal(size=(len(who), SIZE)) * 5 / np.sqrt(seconds)[:, None]
    return voices[who] + noise + 30 * on_line[:, None] * LINE, seconds, who, on_line


@pytest.fixture(scope="module")
def model():
    return train_conditions(*recordings(200, 1)[:3], rank=25, nuisances=1)


def test_new_speakers_are_familiar_however_short(model):
    vectors, seconds, _, _ = recordings(200, 2)
    found = conditions(model, vectors, seconds)[:, 0]
    assert (found > 0).mean() < 0.1
    assert abs(found[seconds == 2].mean() - found[seconds == 30].mean()) < 0.1


def test_an_hour_of_familiar_speech_is_familiar(model):
    vectors, seconds, _, _ = recordings(200, 2)
    hours = np.full((seconds == 30).sum(), 3600)
    assert (conditions(model, vectors[seconds == 30], hours)[:, 0] > 0).mean() < 0.1


def test_another_kind_of_speech_is_unfamiliar(model):
    vectors, seconds, _, _ = recordings(200, 2)
    shift = np.random.default_rng(3).normal(0, 8, SIZE)
    assert (conditions(model, vectors + shift, seconds)[:, 0] > 0).mean() > 0.9


def test_sides_on_one_line_lean_the_same_way(model):
    vectors, seconds, _, on_line = recordings(200, 2)
    place = conditions(model, vectors, seconds)[:, 1]
    assert place[on_line].mean() * place[~on_line].mean() < -0.5


@pytest.mark.parametrize(("speakers", "each"), [(1, 1), (2, 1), (2, 3)])
def test_the_least_of_corpora_gives_finite_conditions(speakers, each):
    model = train_conditions(*recordings(speakers, 1, each)[:3], rank=25, nuisances=3)
    assert np.isfinite(conditions(model, *recordings(5, 2)[:2])).all()
