import numpy as np
from scipy.linalg import subspace_angles

from voxcue.models.jfa import Jfa, train_diagonal, train_jfa

SHAPE = (6, 4)


def statistics_about(offsets, random, frames=30):
    counts = random.uniform(0.2, 1.8, (len(offsets), SHAPE[0], 1)) * frames
    sums = counts * offsets + np.sqrt(counts) * random.normal(size=offsets.shape)
    return np.concatenate([counts, sums], axis=2).astype(np.float32)


def test_the_speaker_part_is_the_exact_conditional_mean():
    random = np.random.default_rng(0)
    voices, channels = random.normal(size=(3, *SHAPE)), random.normal(size=(2, *SHAPE))
    diagonal = random.uniform(0, 0.5, SHAPE)
    (statistics,) = statistics_about(random.normal(size=(1, *SHAPE)), random, frames=3)

    counts = statistics[:, 0].repeat(SHAPE[1])
    v, u = voices.reshape(3, -1), channels.reshape(2, -1)
    speaker = v.T @ v + np.diag(diagonal.ravel())
    observed = speaker + u.T @ u + np.diag(1 / counts)
    expected = speaker @ np.linalg.solve(observed, statistics[:, 1:].ravel() / counts)

    found = Jfa(voices, channels, diagonal).speaker_offsets(statistics)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-4)


def test_training_tells_voices_from_channels():
    random = np.random.default_rng(0)
    voices, channels = random.normal(size=(2, 2, 24)) * [[[0.5]], [[0.3]]]
    speakers = np.arange(150).repeat(6)
    own = (random.normal(size=(150, 2)) @ voices)[speakers]
    offsets = own + random.normal(size=(900, 2)) @ channels
    statistics = statistics_about(offsets.reshape(-1, *SHAPE), random)

    jfa = train_jfa(statistics, speakers, speaker_rank=2, channel_rank=2)
    assert subspace_angles(jfa.voices.reshape(2, -1).T, voices.T).max() < 0.15
    assert subspace_angles(jfa.channels.reshape(2, -1).T, channels.T).max() < 0.15
    found = np.array([jfa.speaker_offsets(row).ravel() for row in statistics[:100]])
    assert np.var(found - own[:100]) < 0.1 * np.var(offsets - own)


def test_the_diagonal_is_each_offsets_variance():
    random = np.random.default_rng(0)
    variances = random.uniform(0.05, 1, SHAPE)
    offsets = random.normal(size=(4000, *SHAPE)) * np.sqrt(variances)
    found = train_diagonal(statistics_about(offsets, random), iterations=10)
    np.testing.assert_allclose(found, variances, rtol=0.12)


def test_one_recording_a_speaker_leaves_no_channels():
    random = np.random.default_rng(0)
    statistics = statistics_about(random.normal(size=(5, *SHAPE)), random)
    jfa = train_jfa(statistics, np.arange(5), speaker_rank=70, channel_rank=50)
    assert (len(jfa.voices), len(jfa.channels)) == (5, 0)
    assert np.isfinite(jfa.speaker_offsets(statistics[0])).all()
