import numpy as np
import pytest

from voxcue.models.lattices import END, arc_posteriors, expected_ngrams

LABELS = 3


def random_lattice(seed, states=7):
    random = np.random.default_rng(seed)
    pairs = [(state, state + 1) for state in range(states - 1)]
    pairs += [sorted(random.choice(states, 2, replace=False)) for _ in range(8)]
    arcs = [(*pair, random.integers(LABELS), random.normal()) for pair in pairs]
    ends = [(state, states, END, random.normal()) for state in (states - 3, states - 1)]
    return random.permutation(np.array(arcs + ends))


def paths(lattice, state=0):
    for _, target, label, cost in lattice[lattice[:, 0] == state]:
        if label == END:
            yield (), cost
        else:
            yield from (((int(label), *rest), cost + more) for rest, more in paths(lattice, target))


@pytest.mark.parametrize("seed", range(10))
def test_counts_equal_those_from_listing_every_path(seed):
    lattice = random_lattice(seed)
    expected, total = np.zeros((LABELS + 1) ** 3), 0
    for labels, cost in paths(lattice):
        total += np.exp(-cost)
        for order in (1, 2, 3):
            for start in range(len(labels) - order + 1):
                digits = "".join(str(label + 1) for label in labels[start : start + order])
                expected[int(digits, LABELS + 1)] += np.exp(-cost)
    np.testing.assert_allclose(expected_ngrams(lattice, LABELS), expected / total, atol=1e-12)


def test_a_long_lattice_does_not_underflow():
    arcs = [(state, state + 1, label, 500) for state in range(2000) for label in (0, 1)]
    posteriors = arc_posteriors(np.array([*arcs, (2000, 2001, END, 0)], np.float32))
    np.testing.assert_allclose(posteriors[:-1], 0.5, rtol=1e-5)
