import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxcue.streams.windows import LONGEST, cut_at_pauses
from voxcue.text.spelling import spoken_words


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 7000), min_size=2, max_size=8).filter(any))
def test_windows_hold_every_frame_of_speech_once(runs):
    speech = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    covered = np.zeros(len(speech))
    for span in cut_at_pauses(speech):
        assert span.stop - span.start <= LONGEST
        assert speech[span].any()
        covered[span] += 1
    assert covered.max() <= 1
    assert covered[speech].all()


def test_cuts_fall_in_pauses():
    speech = np.arange(20000) % 400 >= 30
    spans = list(cut_at_pauses(speech))
    assert not any(speech[span.stop] for span in spans[:-1])
    assert len(spans) <= 9


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" Mr. Brontë didn\u2019t say 'well-known'.", "MISTER BRONTE DIDN'T SAY WELL KNOWN"),
        ("[Music] (laughs) ♪ ...", ""),
        ("No, no, no! I said, I said so.", "NO NO NO I SAID I SAID SO"),
        ("And so " + "the end of it, " * 20 + "ha " * 30, "AND SO THE END OF IT HA"),
    ],
)
def test_written_text_becomes_spoken_words(text, words):
    assert spoken_words(text) == words.split()
