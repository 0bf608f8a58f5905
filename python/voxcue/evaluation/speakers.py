"""Who speaks on each side of a key's trials, which intervals need and keys seldom say."""

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.columns import Words
from voxcue.corpus.trials import Trials

NAMED = ("enrol_speaker", "test_speaker")
MOST_CONTRADICTED = 0.01


def trial_speakers(trials: Trials, is_target: Array) -> Array:
    """A row of speaker numbers for each side. Ids that target trials link are one speaker."""
    if set(NAMED) <= set(trials.conditions):
        one, other = (Words.of(trials.conditions[name]) for name in NAMED)
        return _numbered(one, other)
    enrol, test = Words(trials.enrol_ids, trials.enrol), Words(trials.test_ids, trials.test)
    speakers = _linked(_numbered(enrol, test), is_target)
    if np.equal(*speakers)[~is_target].mean() <= MOST_CONTRADICTED:
        return speakers
    # Model 7 and segment 7 have nothing to do with each other.
    return _linked(np.stack([enrol.rows, len(enrol.words) + test.rows]), is_target)


def _numbered(one: Words, other: Words) -> Array:
    """The same number for the same word, on either side."""
    numbers = np.unique(np.concatenate([one.words, other.words]), return_inverse=True)[1]
    return np.stack([numbers[one.rows], numbers[len(one.words) + other.rows]])


def _linked(sides: Array, is_target: Array) -> Array:
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(is_target.sum()), sides[:, is_target]), (sides.max() + 1,) * 2)
    return csgraph.connected_components(links, directed=False)[1][sides]
