import shlex
import subprocess
from pathlib import Path

import pytest

PARSER = Path(__file__).parents[2] / "utils/parse_options.sh"
SCRIPT = f"""#!/usr/bin/env bash
# Do a thing.
#
# Usage: thing.sh DATA
set -euo pipefail
here=$(dirname "$BASH_SOURCE")

stop_stage=$((2 + 2)) # the last stage
name=
keep=false

. {shlex.quote(str(PARSER))}
later=1
printf '[%s]' "$stop_stage" "$name" "$keep" "$@"
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "thing.sh").write_text(SCRIPT)
    return lambda *words: subprocess.run(
        ["bash", "thing.sh", *words], cwd=tmp_path, capture_output=True, text=True
    )


def test_options_replace_defaults_and_stay_text(script):
    assert script().stdout == "[4][][false]"
    done = script("--stop-stage=1", "--name", '$(exit) "a" b', "--keep", "true", "a b", "--name")
    assert done.stdout == '[1][$(exit) "a" b][true][a b][--name]'


def test_options_override_a_config_file_wherever_it_stands(script, tmp_path):
    (tmp_path / "options").write_text("name=file\nstop_stage=7\n")
    assert script("--name", "given", "--config", "options").stdout == "[7][given][false]"


def test_help_is_the_header_and_the_defaults(script):
    lines = [" ".join(line.split()) for line in script("--help").stdout.splitlines()]
    assert lines[:3] == ["Do a thing.", "", "Usage: thing.sh DATA"]
    assert lines[5:] == ["--stop-stage 4 the last stage", '--name ""', "--keep false"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--nmae", "x"], "there is no option --nmae"),
        (["--PATH", "x"], "there is no option --PATH"),
        (["--name"], "--name needs a value"),
        (["--keep", "yes"], "--keep takes true or false"),
        (["--config", "absent"], "cannot read absent"),
    ],
)
def test_bad_options_are_refused(script, words, complaint):
    done = script(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr
