"""Edit a copy of the source, and see what run.sh redoes. The tests go on in one work folder."""

import re
import shutil
import subprocess

import pytest

from voxcue import Pack
from voxcue.root import recipe_root

SHORT = recipe_root() / "tests/faults/short.conf"
POLYNOMIAL = "python/voxcue/representations/polynomial.py"
STEPS = ("nap", "vectors", "systems", "raw", "normalised")


class Checkout:
    def __init__(self, root):
        self.root, self.work = root, root / "work"

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1))

    def run(self, *options, systems="gmm poly_mfcc"):
        command = ["./run.sh", "--conf", SHORT, "--nj", "1", "--systems", systems, *options]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True)

    def redone(self, *options, **named):
        """The streams, systems and other outputs that a run makes anew."""
        before = self._stamps()
        done = self.run(*options, **named)
        assert done.returncode == 0, done.stderr
        new = {path.parent.relative_to(self.work) for path, _ in self._stamps() - before}
        return {re.sub(r"(streams/\w+|poly_mfcc)/.*", r"\1", str(path)) for path in new}

    def _stamps(self):
        return {(path, path.stat().st_mtime_ns) for path in self.work.rglob(".stamp")}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for name in ("conf", "local", "python", "steps", "utils"):
        shutil.copytree(recipe_root() / name, root / name)
    for name in ("run.sh", "path.sh", "cmd.sh", "pyproject.toml"):
        shutil.copy(recipe_root() / name, root)
    copy = Checkout(root)
    assert "model" in copy.redone()
    return copy


def test_edits_that_change_no_output_leave_a_late_stage_and_other_systems_alone(checkout):
    checkout.edit("python/voxcue/report/page.py", "\ndef page(", "\nEDITED = 1\n\n\ndef page(")
    checkout.edit("python/voxcue/report/headline.py", "    return ", "    print()\n    return ")
    checkout.edit("python/voxcue/commands/score.py", "    mention(", "    print()\n    mention(")
    checkout.edit(POLYNOMIAL, '"""With a 1', '# A comment.\n    """Now with a 1')
    assert checkout.redone("--stage", "9", systems="gmm") == set()
    assert "poly_mfcc" in Pack.load(checkout.work / "model").systems


def test_an_edit_to_a_back_end_redoes_its_system_and_what_follows(checkout):
    for folder in ("model", "scores/eval-core"):
        (checkout.work / folder / "notes.txt").write_text("mine")
    (checkout.work / ".partial.1.draft").write_text("mine")
    svm = "python/voxcue/verification/backends/svm.py"
    checkout.edit(svm, "= vectors.mean(axis=0)", "= np.median(vectors, axis=0)")
    assert checkout.redone() == {
        *(f"exp/verification/{step}/poly_mfcc" for step in STEPS),
        *("exp/verification/fusion", "exp/verification/analysis", "scores", "model"),
    }
    for name in ("model/notes.txt", "scores/eval-core/notes.txt", ".partial.1.draft"):
        assert (checkout.work / name).read_text() == "mine"


def test_an_edit_to_a_function_that_an_extractor_calls_redoes_that_stream(checkout):
    checkout.edit(POLYNOMIAL, "[1:] / len(frames)", "[2:] / len(frames)")
    assert checkout.redone("--stop-stage", "5") == {"exp/streams/mfcc_polynomial"}


def test_a_system_that_is_out_of_date_is_not_kept(checkout):
    checkout.edit(POLYNOMIAL, "/ len(frames)", "/ (1 + len(frames))")
    assert "model" in checkout.redone(systems="gmm")
    assert "poly_mfcc" not in (checkout.work / "results.tsv").read_text()
    assert not list(checkout.work.glob("scores/*/poly_mfcc.scores"))


def test_the_first_line_of_a_failed_jobs_log_runs_it_again(checkout):
    fault = "    raise ValueError('a slip')\n    extended = "
    checkout.edit(POLYNOMIAL, "    extended = ", fault)
    assert checkout.run().returncode == 1
    line = (checkout.work / "exp/log/mfcc_polynomial.1.log").read_text().splitlines()[0]
    by_hand = ["bash", "-c", f". ./path.sh; {line.removeprefix('# ')}"]
    assert b"a slip" in subprocess.run(by_hand, cwd=checkout.work, capture_output=True).stderr
    checkout.edit(POLYNOMIAL, fault, "    extended = ")
    assert subprocess.run(by_hand, cwd=checkout.work).returncode == 0


def test_an_edited_result_stops_a_run_before_any_work(checkout):
    with (checkout.work / "results.tsv").open("a") as results:
        results.write("my note\n")
    done = checkout.run()
    assert "results.tsv has changed since voxcue wrote it" in done.stderr
    assert "Stage" not in done.stdout


@pytest.mark.parametrize("name", ["settings.json", "times.tsv", "skipped.tsv"])
def test_someones_file_in_a_new_work_folder_is_refused(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert Checkout(recipe_root()).run("--work", tmp_path).returncode == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
