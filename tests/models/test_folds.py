import numpy as np

from voxcue.models.folds import assign_folds, runs


def test_groups_stay_whole_and_classes_are_spread_evenly():
    groups = np.random.default_rng(0).permutation(np.repeat(np.arange(30), 3))
    classes = (groups < 10).astype(int)
    folds = assign_folds(classes, groups, 5)
    assert all(len(set(folds[groups == group])) == 1 for group in range(30))
    assert np.bincount(folds[classes == 1]).tolist() == [6] * 5
    assert np.bincount(folds[classes == 0]).tolist() == [12] * 5


def test_runs_come_nearest_to_the_length_and_leave_out_a_short_rest():
    assert runs([4, 4, 5, 6, 12, 3], 10) == [range(2), range(2, 4), range(4, 5)]
