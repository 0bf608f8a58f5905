import numpy as np
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from voxcue.models.lda_mllt import class_moments, train_lda_mllt


def test_it_keeps_the_discriminant_space_and_makes_each_class_diagonal():
    random = np.random.default_rng(0)
    classes = random.integers(8, size=40_000)
    spreads, centres = random.uniform(0.3, 3, (8, 5)), random.normal(0, 4, (8, 5))
    centres[:, 3:] = 0
    hidden = centres[classes] + spreads[classes] * random.normal(size=(len(classes), 5))
    frames = (hidden @ random.normal(size=(5, 5))).astype("f")

    projection = train_lda_mllt(class_moments(frames, classes, 8), 3)
    theirs = LinearDiscriminantAnalysis().fit(frames, classes).scalings_[:, :3]
    assert subspace_angles(projection.T, theirs).max() < 0.02
    for own in range(8):
        correlations = np.corrcoef(projection @ frames[classes == own].T)
        np.testing.assert_allclose(correlations, np.eye(3), atol=0.08)
