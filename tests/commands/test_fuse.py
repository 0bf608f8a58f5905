import numpy as np
import pytest

from voxcue.cli import main


@pytest.fixture
def fuse(tmp_path, monkeypatch):
    """Two systems' true ratios: one scaled and shifted, the other as a distance and reversed."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    is_target = random.random(8000) < 0.3
    ratios = random.normal(np.where(is_target, 1, -1), np.sqrt(2), (2, 8000))
    columns = {
        "key": np.where(is_target, "target", "nontarget"),
        "a": 40 * ratios[0] + 7,
        "b": -ratios[1] / 9,
    }
    for name, column in columns.items():
        lines = [f"e{n % 90} t{n} {value}\n" for n, value in enumerate(column)]
        (tmp_path / name).write_text("".join(lines[:: -1 if name == "b" else 1]))

    def run(*options):
        training = ["--train-trials", "key", "--train-scores", "a", "b"]
        return main(["fuse", *training, "--out", "out", *options])

    return run, ratios.sum(axis=0)


@pytest.mark.parametrize("method", ["logistic", "perceptron"])
def test_it_recovers_the_joint_ratio_by_id(fuse, method):
    run, ideal = fuse
    assert run("--scores", "a", "b", "--method", method) == 0
    assert np.abs(np.loadtxt("out", usecols=2) - ideal).mean() < 0.12


def test_unequal_numbers_of_files_are_refused(fuse, capsys):
    assert fuse[0]("--scores", "a") == 1
    assert "2 files in --train-scores but 1 in --scores" in capsys.readouterr().err
