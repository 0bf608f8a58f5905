import numpy as np
import pytest

from voxcue.audio.recording import Recording
from voxcue.classification.recognizer_subsets import MOST_SUBSETS, compare, subsets


def row(speaker, use, distance):
    labels = {"speaker": speaker, "use": use, "distance": distance, "length": "10"}
    return Recording(f"{speaker}-{use}-{distance}", labels=labels)


@pytest.fixture
def accuracies():
    """`good` tells the speakers apart, `deaf` cannot, and one far test has no strings."""
    rows = [row(s, use, feet) for s in "ab" for use in ("enrol", "test") for feet in "08"]
    habits = {"a": [1, 2], "b": [3, 4]}
    strings = {r.id: np.array([*habits[r.speaker] * 9, -1, *[1] * 9, -1]) for r in rows}
    del strings["a-test-8"]
    return {row[:4]: row[4:] for row in compare(rows, strings, ["good", "deaf"])}


@pytest.mark.parametrize("protocol", ["distance-matched", "distance-mismatched"])
def test_each_recogniser_and_each_number_of_them(accuracies, protocol):
    assert accuracies[protocol, "good", "10", "0"] == (100, 100, 100)
    assert accuracies[protocol, "deaf", "10", "0"] == (50, 50, 50)
    assert accuracies[protocol, "1", "10", "0"] == (75, 50, 100)
    assert accuracies[protocol, "2", "10", "all"] == (75, 75, 75)


def test_too_many_subsets_are_sampled():
    assert len(subsets(18, 3)) == 816
    sample = subsets(18, 9)
    assert len(sample) == MOST_SUBSETS
    assert {len(set(subset)) for subset in sample} == {9}
