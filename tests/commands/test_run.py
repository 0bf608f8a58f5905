import os
import sys

import pytest

from voxcue.cli import main
from voxcue.root import recipe_root


@pytest.mark.parametrize("words", [[], ["--help"], ["--systems", "a b", "--nj", "2", "-h"]])
def test_every_argument_reaches_run_sh(monkeypatch, words):
    calls = []
    monkeypatch.setattr(os, "execvpe", lambda _, *call: calls.append(call))
    assert main(["run", *words]) == 0
    ((command, environment),) = calls
    assert command == ["bash", str(recipe_root() / "run.sh"), *words]
    assert environment["VOXCUE_PYTHON"] == sys.executable
