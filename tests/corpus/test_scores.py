import numpy as np
import pytest

from voxcue.corpus.scores import read_scored_trials, read_scores, write_scores
from voxcue.corpus.trials import Trials, read_trials
from voxcue.errors import VoxcueError

TRIALS = Trials.from_rows([("b", "id/1.wav", True), ("7", "8", False)])


@pytest.fixture
def read(tmp_path):
    def scores_of(text):
        (tmp_path / "scores").write_bytes(text.encode())
        return read_scores(tmp_path / "scores", TRIALS).tolist()

    return scores_of


@pytest.mark.parametrize(
    "text",
    [
        "b id/1.wav 1.5\n7 8 -2\n",
        "\ufeff7\t8\t-2.0E0\r\n\r\nb  id/1.wav +1.5",
        "b id/1.wav 1.5 target\n7 8 -2 nontarget\n",
        "b 8 9\nx y 3\nx y 4\n7 8 -2\nb id/1.wav 1.5\n7 8 -2\n",
        "modelid\tsegmentid\tLLR\nb\tid/1.wav\t1.5\n7\t8\t-2\n",
        "1.5 b id/1.wav\n-2 7 8\n",
        "one two three\nb id/1.wav 1.5\n7 8 -2\n",
        "# scores of mine\nb id/1.wav 1.5\n7 8 -2\n",
        ",a,b,c\n0,b,id/1.wav,1.5\n1,7,8,-2\n",
        "b id/1.wav 1.5 0\n7 8 -2 1\n",
        "b id/1.wav 1 1.5\n7 8 0 -2\n",
        "1 b id/1.wav 1.5\n0 7 8 -2\n",
        "b id/1.wav bonafide target 1.5\n7 8 bonafide nontarget -2\n",
        "modelid\tsegmentid\tside\tLLR\nb\tid/1.wav\ta\t1.5\n7\t8\ta\t-2\n",
        "short2 n short3 m b id/1.wav a t 1.5\nshort2 n short3 f 7 8 a f -2\n",
        "core core m b id/1.wav a t 1.5\ncore core f 7 8 a f -2\n",
        "seconds,score,test,enrol\n3.5,1.5,id/1.wav,b\n4.5,-2,8,7\n",
        "Enrol;Test;Score\nb;id/1.wav;1,5\n7;8;-2\n",
    ],
)
def test_score_files_of_other_toolkits(read, text, tmp_path):
    assert read(text) == [1.5, -2]
    if "x y" not in text:
        trials, scores = read_scored_trials(tmp_path / "scores")
        found = {trials.name(n): score for n, score in enumerate(scores)}
        assert found == {"b id/1.wav": 1.5, "7 8": -2}


@pytest.mark.parametrize("score", ["0", "1", "0.0", "0.25"])
def test_a_label_is_never_the_score(read, score):
    assert read(f"b id/1.wav 1 {score}\n7 8 0 {score}\n") == [float(score)] * 2
    assert read(f"b id/1.wav {score} 1\n7 8 {score} 0\n") == [float(score)] * 2


def joined(folder, key, scores):
    (folder / "key").write_text(key)
    (folder / "scores").write_text(scores)
    return read_scores(folder / "scores", read_trials(folder / "key")).tolist()


def test_ids_of_digits_are_found_by_the_key(tmp_path):
    key = "10 20 target\n20 30 nontarget\n"
    assert joined(tmp_path, key, "5 10 20\n3 20 30\n") == [5, 3]
    assert joined(tmp_path, key, "20 10 5\n30 20 3\n") == [5, 3]
    with pytest.raises(VoxcueError, match="columns 1 and 2, and in 2 and 3"):
        joined(tmp_path, "1 2 target\n2 1 nontarget\n", "1 2 1\n2 1 2\n")


@pytest.mark.parametrize("scores", ["m s b 1\nm s a 2\nm t a 3\n", "m s_B 1\nm s_A 2\nm t_A 3\n"])
def test_sides_are_part_of_the_trial(tmp_path, scores):
    assert joined(tmp_path, "m,s,a,target\nm,s,b,nontarget\n", scores) == [2, 1]
    assert joined(tmp_path, "m,s,a,target\nm,t,a,nontarget\n", scores) == [2, 3]
    assert joined(tmp_path, "m s_B target\nm t_A nontarget\n", scores) == [1, 3]
    with pytest.raises(VoxcueError, match="lacks 1"):
        joined(tmp_path, "m,t,b,target\n", scores)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b id/1.wav 1\n\n7 8 nan\n", ":3: '7 8 nan' has no finite score"),
        ("b id/1.wav -inf\n7 8 1\n", ":1: .* no finite score"),
        ("b id/1.wav 1,5\n7 8 1\n", ":1: .* no finite score"),
        ("b id/1.wav 1\n7 8\n", ":2: '7 8' has no score"),
        ("b id/1.wav 1\n8 7 1\n", r"lacks 1 of the 2 trials \(7 8\)"),
        ("b id/1.wav 1\n7 8 1\n7 8 2\n", "'7 8' two different scores"),
        ("b id/1.wav 0.5 3.2\n7 8 0.1 4\n", "column 3 or 4 could be the score"),
        ("b id/1.wav 1 tensor(0.5)\n7 8 0 tensor(0.1)\n", ":1: .* no finite score"),
        ("b id/1.wav 1 0.5\n7 8 0\n", ":2: '7 8 0' has no score"),
        ("7 8 nontarget\nb id/1.wav target\n", ":1: .* no finite score"),
    ],
)
def test_bad_score_files_are_refused(read, text, message):
    with pytest.raises(VoxcueError, match=message):
        read(text)


@pytest.mark.parametrize("seed", range(3))
def test_written_scores_join_trials_in_any_order(tmp_path, seed):
    random = np.random.default_rng(seed)
    pairs = [(f"m{n // 20}", f"t{n % 20}", False) for n in random.permutation(400)]
    scores = random.normal(0, 100, 400)
    write_scores(tmp_path / "scores", Trials.from_rows(pairs), scores)
    lines = (tmp_path / "scores").read_text().splitlines()
    assert [line.split()[:2] for line in lines] == [[model, test] for model, test, _ in pairs]
    some = random.choice(400, 50)
    found = read_scores(tmp_path / "scores", Trials.from_rows(pairs[n] for n in some))
    np.testing.assert_allclose(found, scores[some], rtol=1e-6)


def test_nan_is_never_written(tmp_path):
    with pytest.raises(ValueError, match="finite"):
        write_scores(tmp_path / "scores", TRIALS, np.array([0, np.nan]))
    assert not any(tmp_path.iterdir())
