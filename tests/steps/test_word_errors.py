import pytest

from voxcue.audio.recording import Recording
from voxcue.steps.word_errors import word_error_rate


def test_errors_are_pooled_over_words_and_spelling_does_not_count():
    references = {"a": "MISTER SMITH SAT DOWN", "b": "ONE TWO THREE FOUR", "c": "NO WORDS"}
    hypotheses = {"a": "Mr. Smith, sat down!", "b": "ONE TOO FOUR FIVE SIX"}
    rate = word_error_rate([Recording(key) for key in references], references, hypotheses)
    assert rate.value == pytest.approx(100 * (0 + 4 + 2) / 10)
    assert rate.low < rate.value < rate.high
