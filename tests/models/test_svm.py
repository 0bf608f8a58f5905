import numpy as np
from sklearn.svm import SVC

from voxcue.models.svm import target_planes


def test_planes_from_a_shared_kernel_are_those_of_separate_svms(any_device):
    random = np.random.default_rng(0)
    impostors, targets, tests = (random.normal(size=(n, 60)).astype("f") for n in (40, 4, 9))
    groups = [[0], [1, 2, 3], [2]]
    planes = target_planes(targets, groups, impostors, impostors @ impostors.T, cost=0.05)
    for plane, group in zip(planes, groups, strict=True):
        theirs = SVC(kernel="linear", C=0.05, class_weight="balanced")
        theirs.fit(np.vstack([impostors, targets[group]]), [0] * 40 + [1] * len(group))
        distances = theirs.decision_function(tests) / np.linalg.norm(theirs.coef_)
        np.testing.assert_allclose(tests @ plane[:-1] + plane[-1], distances, atol=5e-3)
