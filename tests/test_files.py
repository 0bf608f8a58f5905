"""Nothing is lost that voxcue did not write."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from voxcue.audio.recording import Recording
from voxcue.cli import main
from voxcue.corpus.intake import read_data, write_data
from voxcue.errors import VoxcueError
from voxcue.files import remove, whole_folder, write_text, write_tsv
from voxcue.root import recipe_root
from voxcue.spreadsheets import read_tsv

FUSE = ["fuse", "--train-trials", "key", "--train-scores", "a", "--scores"]


@pytest.fixture(autouse=True)
def lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("key").write_text("".join(f"e{n} t{n} {'non' * (n % 2)}target\n" for n in range(40)))
    Path("a").write_text("".join(f"e{n} t{n} {n % 7 - 3 * (n % 2)}\n" for n in range(40)))


def visible(folder):
    return {str(p.relative_to(folder)) for p in Path(folder).rglob("[!.]*") if p.is_file()}


def fill(folder, *names):
    with whole_folder(Path(folder)) as scratch:
        for name in names:
            write_text(scratch / name, name)


def once(script, *options):
    return main(["step", "once", "out", *options, "--", "bash", "-c", script])


@pytest.mark.parametrize("out", ["key", "./sub/../key", "link", "hard", "notes"])
def test_an_input_or_someones_file_is_refused_as_output(out, capsys):
    Path("sub").mkdir()
    Path("link").symlink_to("key")
    Path("hard").hardlink_to("key")
    Path("notes").write_text("mine")
    before = Path(out).read_bytes()
    assert main([*FUSE, "a", "--out", out]) == 1
    assert "choose another output" in capsys.readouterr().err
    assert Path(out).read_bytes() == before


def test_its_own_output_is_replaced_unless_edited_or_an_input(capsys):
    Path("out").touch()
    assert [main([*FUSE, "a", "--out", "out"]) for _ in range(2)] == [0, 0]
    assert main([*FUSE, "out", "--out", "out"]) == 1
    Path("out").write_text(Path("out").read_text().replace("e1", "E1"))
    assert main([*FUSE, "a", "--out", "out"]) == 1
    assert "out has changed since" in capsys.readouterr().err


def test_a_second_output_is_guarded_too():
    assert main([*FUSE, "a", "--out", "out", "--save", "key"]) == 1
    assert main([*FUSE, "a", "--out", "out", "--save", "./out"]) == 1
    assert not Path("out").exists()
    assert [main([*FUSE, "a", "--out", "out", "--save", "kept"]) for _ in range(2)] == [0, 0]


def test_another_commands_output_is_not_replaced():
    write_text(Path("results.tsv"), "the recipe's")
    assert main([*FUSE, "a", "--out", "results.tsv"]) == 1


def test_standard_output_may_be_a_pipe_or_a_file_that_is_appended_to():
    command = [sys.executable, "-m", "voxcue", *FUSE, "a", "--out", "/dev/stdout"]
    piped = subprocess.run(command, capture_output=True, check=True).stdout
    Path("log").write_bytes(b"earlier\n")
    with Path("log").open("ab") as log:
        subprocess.run(command, stdout=log, check=True)
    assert piped.count(b"\n") == 40
    assert Path("log").read_bytes() == b"earlier\n" + piped


def test_too_little_memory_is_a_message(monkeypatch, capsys):
    monkeypatch.setattr("voxcue.commands.fuse.run", lambda args: bytearray(1 << 60))
    assert main([*FUSE, "a", "--out", "out"]) == 1
    assert "out of memory" in capsys.readouterr().err


def test_a_folder_of_someones_is_refused_before_the_work():
    with pytest.raises(VoxcueError, match="new or empty folder"), whole_folder(Path()):
        pytest.fail("the work began")


def test_a_file_dropped_into_a_folder_of_ours_stays():
    fill("out", "old/x", "kept/x")
    Path("out/kept/notes").write_text("mine")
    fill("out", "new/x")
    assert visible("out") == {"kept/notes", "new/x"}
    with pytest.raises(VoxcueError, match="notes"):
        fill("out", "kept/notes")
    assert visible("out") == {"kept/notes", "new/x"}
    remove(Path("out"))
    assert visible("out") == {"kept/notes"}


def test_a_folder_that_the_first_release_stamped_is_ours():
    Path("out").mkdir()
    Path("out/x").write_text("old")
    Path("out/notes").write_text("mine")
    Path("out/.stamp").write_text(json.dumps({"sizes": {"x": 3}}))
    fill("out", "y")
    assert visible("out") == {"notes", "y"}


def test_a_command_fills_only_a_folder_of_its_own():
    assert once("echo 1 >out/x; exit 3") == 3
    Path("out/by_hand").write_text("after the failure")
    assert once("echo 2 >out/y") == 0
    assert visible("out") == {"y"}
    assert len(list(Path().glob(".out.aside.*/by_hand"))) == 1
    assert once("echo 3 >out/z", "--inputs", "out") == 1
    Path("out/notes").write_text("mine")
    assert once("echo 3 >out/z") == 1
    assert visible("out") == {"y", "notes"}


def test_a_second_scoring_leaves_no_file_of_the_first():
    shutil.unpack_archive(Path(__file__).with_name("pack") / "format-1.zip")
    clips = sorted(Path().glob("*.flac"))
    write_tsv(Path("data.tsv"), ["id", "path"], [(f"c{n}", clip) for n, clip in enumerate(clips)])
    Path("out").mkdir()
    Path("out/mine.scores").write_text("c0 c1\n")
    score = "score --model model --data data.tsv --trials out/mine.scores --out out --nj 1"
    assert main(score.split()) == 0
    assert "fused.scores" in visible("out")
    for ledger in Path("out").glob(".*"):  # as the first release left it
        ledger.unlink()
    assert main([*score.split(), "--systems", "gmm"]) == 0
    assert visible("out") == {"mine.scores", "gmm.scores", "skipped.tsv", "unscored.tsv"}


def test_a_data_directory_keeps_a_users_labels():
    write_data(Path("set"), [Recording("x", "/x.wav", labels={"l1": "de"})])
    Path("set/utt2age").write_text("x 30\n")
    write_data(Path("set"), [Recording("x", "/x.wav")])
    assert {"utt2age", "utt2l1"} & visible("set") == {"utt2age"}


def test_text_stays_text_in_a_spreadsheet_and_comes_back():
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=x"]
    plain = ["a-1", "-1.5", "-1e-05", "-inf", "-", "'quoted", "007"]
    write_tsv(Path("t.tsv"), ["id"], [[cell] for cell in [*risky, *plain, -2.5]])
    cells = Path("t.tsv").read_text().splitlines()[1:]
    assert cells == [*(f"'{cell}" for cell in risky), *plain, "-2.5"]
    assert [row[0] for row in read_tsv(Path("t.tsv"))][1:-1] == risky + plain

    recordings = [Recording("=1+1", os.devnull, labels={"speaker": "@a"})]
    write_data(Path("set"), recordings)
    assert "\n'=1+1\t" in Path("set/recordings.tsv").read_text()
    assert read_data(Path("set")) == recordings
    assert read_data(Path("set/recordings.tsv"))[0].id == "=1+1"


def test_a_work_folder_of_the_first_release_is_ours():
    Path("data").mkdir()
    Path("data/.prepared").touch()
    Path("report.html").write_text("old")
    Path("settings.json").write_text("{}")
    assert main(["step", "begin"]) == 0
    write_text(Path("results.tsv"), "task\tset\tsystem\tmetric\tvalue\tlow\thigh\n")
    assert main(["step", "report"]) == 0
    assert "<html" in Path("report.html").read_text()


def test_a_runner_replaces_a_log_but_no_other_file():
    def run(log):
        return subprocess.run([recipe_root() / "utils/run_local.sh", log, "true"]).returncode

    assert [run("x.log"), run("x.log"), run("key")] == [0, 0, 2]
    assert Path("key").read_text().startswith("e0")


def test_a_step_script_is_run_again_after_an_edit_and_not_otherwise():
    def runs(line):
        Path("step.sh").write_text(
            f"#!/usr/bin/env bash\nset -eu\n. {recipe_root()}/utils/once.sh\n"
            f'fill_once "$2" "$1"\n{line}\necho >>count\n'
        )
        Path("step.sh").chmod(0o755)
        subprocess.run(["./step.sh", "key", "out"], check=True)
        return len(Path("count").read_text())

    assert runs('sort "$1" >"$2/x"') == 1
    assert runs('# By line.\nsort "$1" >"$2/x"') == 1
    assert runs('sort -r "$1" >"$2/y"') == 2
    assert visible("out") == {"y"}
