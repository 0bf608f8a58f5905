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
    assert list(figures) == ["eer", "min_dcf", "act_dcf", "cllr", "min_cllr"]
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
