import io

import pytest

from voxcue.progress import progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_bar(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stream)
    with progress(3, "recordings") as advance:
        advance(2)
    assert ("0/3" in stream.getvalue()) == is_terminal
    assert "\n" not in stream.getvalue()
