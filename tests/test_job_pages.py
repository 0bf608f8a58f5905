"""Every command of the README and the job pages, in its page's order, and the manual's links."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from example_files import write_examples

from voxcue.root import recipe_root

ROOT = recipe_root()
README = ROOT / "README.md"
JOB_PAGES = re.findall(r"\]\((docs/\w+\.md)\)", README.read_text().split("\n## Manual\n")[1])[:6]
LISTING = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
RUN_ELSEWHERE = {  # the file that does, and its words for it
    "pip install .": (".ci/check_wheel.sh", "install --quiet --no-compile voxcue-*.whl"),
    "./run.sh": ("tests/conftest.py", "conf/tiny.conf"),  # the demo, on less speech
    "tests/run.sh": (".ci/checks.sh", "with_slurm.sh tests/run.sh"),
}


def commands(page):
    """Each with the lines that are shown after it. A listing of any other kind is refused."""
    text = (ROOT / page).read_text()
    assert not re.search(r"^( {4}|\t| *```|~~~)", LISTING.sub("", text), re.M)
    for kind, listing in LISTING.findall(text):
        assert kind in ("console", "python"), listing
        if kind == "python":
            yield shlex.join([sys.executable, "-c", listing]), []
            continue
        before, *entries = re.split(r"^\$ ", listing, flags=re.M)
        assert not before
        for command, *shown in map(str.splitlines, entries):
            yield command.split("  #")[0].strip(), shown


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    write_examples(folder := tmp_path_factory.mktemp("examples"))
    return folder


@pytest.fixture
def shell(examples, tmp_path):
    """In a copy of the examples, without a speaker model."""
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    environment = {k: v for k, v in os.environ.items() if k != "VOXCUE_SPEAKER_MODEL"}

    def run(command):
        words = ["bash", "-eo", "pipefail", "-c", command]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout[-1000:]}{done.stderr[-3000:]}"
        return done.stdout

    return run


@pytest.mark.parametrize("page", ["README.md", *JOB_PAGES])
def test_every_command_runs(page, shell):
    listed = list(commands(page))
    assert listed
    for command, shown in listed:
        if command in RUN_ELSEWHERE:
            file, words = RUN_ELSEWHERE[command]
            assert words in (ROOT / file).read_text()
            continue
        printed = shell(command)
        if command.startswith("cat ") and command.endswith(".tsv"):
            assert printed.splitlines()[0].split() == shown[0].split()


def test_the_python_api_runs_as_listed(shell):
    ((command, _),) = commands("docs/packs.md")
    assert "abe" in shell(command)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", LISTING.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [README, *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    assert page == README or f"(docs/{page.name})" in README.read_text()
    for name, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
