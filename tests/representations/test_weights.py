import numpy as np
import pytest
from made_up import batch_of, trained_and_extracted
from scipy.stats import norm

from voxcue.errors import VoxcueError
from voxcue.representations.weights import Weights, runs_by_pattern


def test_runs_are_sorted_by_their_pauses_and_word_lists():
    tokens = np.array([[0, 1, 10], [3, 2, 20], [-1, 9, 9], [0, 4, 40]])
    runs = runs_by_pattern(tokens, longest=3)
    assert {pattern: rows[:, 1].tolist() for pattern, rows in runs.items()} == {
        "L3": [[20]],
        "S": [[10], [20], [40]],
        "P": [[9]],
        "SS": [[10, 20]],
        "SP": [[20, 9]],
        "PS": [[9, 40]],
        "SSP": [[10, 20, 9]],
        "SPS": [[20, 9, 40]],
    }


def test_the_vector_is_mean_posteriors_and_unseen_patterns_keep_their_weights(tmp_path):
    random = np.random.default_rng(0)
    long = np.column_stack([-(np.arange(900) % 4 == 3).astype(int), random.normal(size=900)])
    short = np.array([[0, 0.3], [0, -1.0]])
    extractor = Weights("tokens", gaussians=(3,), relevance=0)
    vectors = trained_and_extracted(extractor, batch_of(tokens={"a": long, "b": short}), tmp_path)

    pause, syllable = extractor.load(tmp_path).values()
    joint = syllable.weights * norm.pdf(short[:, 1:], syllable.means.T, syllable.variances.T**0.5)
    posteriors = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(vectors["b"], [*pause.weights, *posteriors.mean(axis=0)], atol=1e-5)


def test_too_little_training_speech_is_refused(tmp_path):
    with pytest.raises(VoxcueError, match="too little speech"):
        trained_and_extracted(Weights("tokens"), batch_of(tokens={"a": np.ones((2, 3))}), tmp_path)
