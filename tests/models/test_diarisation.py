import numpy as np
import pytest

from voxcue.models.diarisation import PIECE
from voxcue.models.diarisation import diarise as diarise_with


class Network:
    """A piece's vector is its talkers' voices, on a shared channel, in noise."""

    def __init__(self, talker, noise=1.0, channel=0.5):
        self.random = np.random.default_rng(0)
        self.voices = self.random.normal(size=(4, 192)) + channel * self.random.normal(size=192)
        self.talker, self.noise, self.calls = talker, noise, 0

    def __call__(self, span):
        self.calls += 1
        voice = self.voices[self.talker[span]].mean(axis=0)
        return voice + self.noise * self.random.normal(size=192)


def diarise(frames, network):
    return diarise_with(frames, network, lambda talker: talker)


def turns(order, seconds):
    return np.repeat(order, np.multiply(seconds, 100))


@pytest.mark.parametrize(
    "talker",
    [
        turns([0, 1, 0, 1, 0], 4),
        turns([0, 1], 10),
        turns([0, 1, 0], [8, 4, 8]),
        turns([0, 1] * 50, 3),
        turns([0, 1, 2, 1, 0, 2], 6),
    ],
)
def test_turns_are_found_in_the_order_of_speaking(talker):
    clusters = diarise(len(talker), Network(talker))
    assert len(clusters.voices) == talker.max() + 1
    assert np.mean(clusters.talker != talker) < 0.1


def test_like_voices_on_one_line_are_told_apart():
    talker = turns([0, 1, 0, 1], [4, 5, 5, 4])
    assert len(diarise(len(talker), Network(talker, noise=0.6, channel=2.3)).voices) == 2


def test_a_doubtful_split_stands_only_if_purer_pieces_bear_it_out():
    talker = np.repeat([0, 1] * 3, [500, 150, 480, 160, 530, 130])
    found = [
        diarise_with(len(talker), Network(talker, noise=1.7, channel=0), resegment).talker
        for resegment in (lambda given: given, lambda _: talker)
    ]
    assert not found[0].any() and np.array_equal(found[1], talker)


@pytest.mark.parametrize("seconds", [6, 10, 60, 3600])
@pytest.mark.parametrize("noise", [0.3, 1, 3])
def test_one_talker_stays_whole(seconds, noise):
    talker = turns([0], seconds)
    clusters = diarise(len(talker), Network(talker, noise))
    assert len(clusters.voices) == 1 and not clusters.talker.any()


@pytest.mark.parametrize("seconds", [[9, 1, 9], [100, 5, 100]])
def test_a_brief_other_sound_is_no_talker(seconds):
    talker = turns([0, 1, 0], seconds)
    assert not diarise(len(talker), Network(talker)).talker.any()


@pytest.mark.parametrize(("seconds", "share"), [(5, 0), (60, 0.35), (600, 0.11)])
def test_little_of_one_talker_is_heard(seconds, share):
    network = Network(turns([0], seconds))
    diarise(seconds * 100, network)
    assert network.calls * PIECE <= share * seconds * 100
