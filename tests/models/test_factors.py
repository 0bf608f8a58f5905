import numpy as np
from scipy.linalg import subspace_angles

from voxcue.models.factors import Subspace, compensate, train_eigenchannels
from voxcue.models.gmm import map_offsets

GAUSSIANS, DIMENSIONS = 6, 5


def sessions(random, channels, speakers=40, each=6):
    """Statistics drawn from the model itself."""
    voices = random.normal(0, 0.5, (speakers, GAUSSIANS, DIMENSIONS)).repeat(each, axis=0)
    means = voices + np.tensordot(random.normal(size=(len(voices), len(channels))), channels, 1)
    counts = random.uniform(50, 200, (len(means), GAUSSIANS, 1))
    sums = counts * means + np.sqrt(counts) * random.normal(size=means.shape)
    statistics = np.concatenate([counts, sums], axis=2).astype("f")
    return statistics, np.arange(speakers).repeat(each), voices


def angle(found, true):
    return subspace_angles(found.reshape(len(found), -1).T, true.reshape(len(true), -1).T).max()


def test_factors_solve_the_textbook_equations(any_device):
    random = np.random.default_rng(0)
    loadings = random.normal(size=(3, GAUSSIANS, DIMENSIONS)).astype("f")
    statistics, _, _ = sessions(random, loadings, speakers=2)
    flat, one = loadings.reshape(3, -1).astype(float), statistics[0]
    precision = np.eye(3) + flat @ np.diag(one[:, 0].repeat(DIMENSIONS)) @ flat.T
    expected = np.linalg.solve(precision, flat @ one[:, 1:].ravel())
    np.testing.assert_allclose(Subspace(loadings).factors(statistics)[0], expected, atol=1e-4)


def test_training_finds_the_channels_and_compensation_leaves_the_voice(any_device):
    random = np.random.default_rng(1)
    channels = random.normal(size=(2, GAUSSIANS, DIMENSIONS))
    statistics, speakers, voices = sessions(random, channels)
    found = train_eigenchannels(statistics, speakers, np.zeros(len(speakers)), [2])
    assert angle(found.loadings, channels) < 0.05
    before = np.square(map_offsets(statistics, 4) - voices).mean()
    assert np.square(map_offsets(compensate(statistics, found, 4), 4) - voices).mean() < before / 20


def test_each_source_gives_a_matrix_of_the_stack():
    random = np.random.default_rng(2)
    channels = random.normal(size=(2, 1, GAUSSIANS, DIMENSIONS))
    (first, speakers, _), (second, _, _) = (sessions(random, each) for each in channels)
    sources = np.repeat(["a", "b"], len(speakers))
    both = np.concatenate([first, second]), np.concatenate([speakers, speakers + 100])
    stack = train_eigenchannels(*both, sources, [1, 1]).loadings
    assert max(angle(stack[:1], channels[0]), angle(stack[1:], channels[1])) < 0.05


def test_one_recording_a_speaker_teaches_no_channel(caplog):
    random = np.random.default_rng(3)
    statistics, speakers, _ = sessions(random, np.ones((1, GAUSSIANS, DIMENSIONS)), each=1)
    found = train_eigenchannels(statistics, speakers, np.zeros(len(speakers)), [5])
    assert "hold 0 directions, not 5" in caplog.text
    np.testing.assert_array_equal(compensate(statistics, found, 4), statistics)
