from pathlib import Path

import numpy as np
import pytest

from voxcue.errors import VoxcueError
from voxcue.pack.inputs import as_recording, as_recordings


def test_recordings_come_one_by_one_or_as_a_list():
    audio = ["x/a.wav", Path("y/a.wav"), (np.ones(8), 8000), [[0.5, 0.25], 8000.0]]
    for given in (audio, [audio], [tuple(audio)], [iter(audio)]):
        assert [r.id for r in as_recordings(given)] == ["a", "a.1", "samples", "samples.3"]
    assert len(as_recordings([("a.wav", "b.wav")])) == 2


@pytest.mark.parametrize("audio", [[], np.ones(8), (8000, np.ones(8)), (np.ones(8), 0), None])
def test_what_is_no_audio_gets_a_message(audio):
    with pytest.raises(VoxcueError, match="give a"):
        as_recordings([audio])


def test_vectors_by_id_cannot_tell_namesakes_apart():
    sides = [as_recording("a.wav", "A"), as_recording("a.wav", 2)]
    assert [side.track for side in sides] == [0, 1]
    for audio in (["x/1.wav", "y/1.flac"], sides):
        with pytest.raises(VoxcueError, match="would both get the vector"):
            as_recordings(audio, by_id=True)
    assert len(as_recordings(["x/1.wav", "x/../x/1.wav"], by_id=True)) == 2
