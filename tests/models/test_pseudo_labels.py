import numpy as np
import pytest

from voxcue.errors import VoxcueError
from voxcue.models.nap import unit_rows
from voxcue.models.pseudo_labels import find_speakers


def embeddings(speakers, each, shared):
    """Synthetic, with a part that all share, as a line or a text gives them."""
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(speakers), each)
    voices, line = random.normal(size=(speakers, 64)), shared * random.normal(size=64)
    return unit_rows(line + voices[who] + 0.6 * random.normal(size=(len(who), 64))), who


@pytest.mark.parametrize(("speakers", "each", "shared"), [(30, 5, 0), (30, 5, 1), (3, 40, 0)])
def test_clusters_are_the_speakers(speakers, each, shared):
    vectors, who = embeddings(speakers, each, shared)
    found = find_speakers(vectors, np.zeros(len(who)))
    is_found, is_true = found[:, None] == found, who[:, None] == who
    assert is_found[is_true].all()
    assert is_found[~is_true].mean() < 0.01


def test_one_voice_is_not_taken_for_many():
    vectors, who = embeddings(1, 100, 0)
    with pytest.raises(VoxcueError, match="sound like one speaker"):
        find_speakers(vectors, np.zeros(len(who)))
