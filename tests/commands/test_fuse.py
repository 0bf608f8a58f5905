from pathlib import Path

import numpy as np
import pytest

from voxcue import Fusion, apply_fusion, train_fusion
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


def test_the_printed_weights_give_the_ratios(fuse, capsys):
    assert fuse[0]("--scores", "a", "b", "--prior", "0.1") == 0
    header, weights, _ = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert header == ["trials", "1:a", "2:b", "offset"]
    a, b, offset = map(float, weights[1:])
    assert (a, b) == pytest.approx((1 / 40, -9), rel=0.1)
    sums = a * np.loadtxt("a", usecols=2) + b * np.loadtxt("b", usecols=2)[::-1] + offset
    modest = np.abs(sums) < 4
    np.testing.assert_allclose(np.loadtxt("out", usecols=2)[modest], sums[modest], atol=1e-3)


def test_a_saved_combiner_undoes_a_conditions_shift_later(fuse):
    key, scores = (np.loadtxt(name, str) for name in ("key", "a"))
    is_far, true = np.arange(len(key)) % 7 < 3, (scores[:, 2].astype(float) - 7) / 40
    rooms = np.where(is_far, "far", "near")
    np.savetxt("key", np.c_[key, rooms], "%s", header="enrol test label room", comments="")
    np.savetxt("list", np.c_[key[:, :2], rooms], "%s", header="enrol test room", comments="")
    np.savetxt("a", np.c_[key[:, :2], true - 3 * is_far], "%s")

    training = "fuse --train-trials key --train-scores a --side-information room --save saved"
    assert main(training.split()) == 0
    applying = "fuse --combiner saved --scores a --out out"
    assert main(applying.split()) == 1
    assert main([*applying.split(), "--trials", "list"]) == 0
    assert np.abs(np.loadtxt("out", usecols=2) - true).mean() < 0.1
    for fusion in (Fusion.load("saved"), train_fusion("key", ["a"], side_information=["room"])):
        _, ratios = apply_fusion(fusion, ["a"], "list")
        np.testing.assert_allclose(ratios, np.loadtxt("out", usecols=2), atol=1e-5)


def test_many_trials_of_three_speakers_give_modest_ratios(tmp_path):
    key, scores = tmp_path / "key", tmp_path / "scores"
    pairs = [(a // 40 == b // 40, a, b) for a in range(120) for b in range(a)]
    key.write_text("".join(f"u{a} u{b} {'' if same else 'non'}target\n" for same, a, b in pairs))
    scores.write_text("".join(f"u{a} u{b} {100 * same + a / 99}\n" for same, a, b in pairs))
    fusion = train_fusion(key, [scores])
    assert 0.3 < np.abs(apply_fusion(fusion, [scores])[1]).max() < 1.5
    scores.write_text("x y 1e5\nx z -1e5\n")
    assert apply_fusion(fusion, [scores])[1] == pytest.approx([np.log(25), -np.log(25)], abs=0.01)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--train-trials key --train-scores a --prior 1", "between 0 and 1"),
        ("--train-trials key --train-scores a --side-information room", "key has no column 'room'"),
        ("--train-trials key --train-scores a --scores a", "--scores and --out"),
        ("--combiner key --scores a --out out", "key is no combiner"),
        ("--combiner key --prior 0.1", "no training option"),
    ],
)
def test_mistakes_are_named(fuse, capsys, words, message):
    assert main(["fuse", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert not Path("out").exists()
