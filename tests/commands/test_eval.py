import json

import pytest

from voxcue.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key").write_text("a 1 target\na 2 target\nb 1 nontarget\nb 2 nontarget\n")
    (tmp_path / "scores").write_text("b 2 -4\nb 1 2\na 2 1\na 1 5\n")


def test_figures_as_json(capsys):
    assert main(["eval", "--trials", "key", "scores", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert list(figures)[:5] == ["eer", "min_dcf", "act_dcf", "cllr", "min_cllr"]
    assert [figures[name] for name in ("p_target", "c_miss", "c_fa")] == [0.01, 10, 1]
    assert [figures[name] for name in ("eer", "min_dcf", "min_cllr")] == pytest.approx(
        [25, 0.5, 0.5]
    )


def test_costs_can_be_chosen(capsys):
    main(
        ["eval", "--trials", "key", "scores", "--p-target", "0.5", "--c-miss", "1", "--c-fa", ".5"]
    )
    assert "act_dcf   0.5000" in capsys.readouterr().out


def test_a_fault_is_one_message(capsys):
    assert main(["eval", "--trials", "key", "absent"]) == 1
    assert "absent" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "costs"),
    [
        ("", "Ptarget 0.01, Cmiss 10, Cfa 1"),
        ("--p-target 0.01", "Ptarget 0.01, Cmiss 1, Cfa 1"),
        ("--costs sre08 --p-target 0.05", "Ptarget 0.05, Cmiss 10, Cfa 1"),
        ("--costs SRE10", "Ptarget 0.001, Cmiss 1, Cfa 1"),
        ("--costs sre16", "Ptarget 0.01 and 0.005, Cmiss 1, Cfa 1"),
    ],
)
def test_the_costs_are_always_printed(capsys, options, costs):
    assert main(["eval", "--trials", "key", "scores", *options.split()]) == 0
    assert costs in capsys.readouterr().out


def test_distances_are_noticed(tmp_path, caplog):
    (tmp_path / "flat").write_text("b 2 0 .5\nb 1 0 .5\na 2 1 .5\na 1 1 .5\n")
    (tmp_path / "distances").write_text("b 2 4\nb 1 3\na 2 1\na 1 2\n")
    main(["eval", "--trials", "key", "scores", "flat", "distances"])
    assert [line.partition(": if")[0] for line in caplog.messages] == [
        "distances: the sign looks reversed"
    ]


def test_several_files_with_plots(tmp_path, capsys):
    (tmp_path / "_other$").write_text("b 2 -4\nb 1 0\na 2 1\na 1 5\n")
    assert main(["eval", "--trials", "key", "scores", "_other$", "--plots", "curves.svg"]) == 0
    assert "_other$ minus scores  -25.00%" in capsys.readouterr().out
    picture = (tmp_path / "curves.svg").read_text()
    assert "false alarms %" in picture
    assert picture.count("_other$") == 2  # in the legend, and over its calibration
