import numpy as np
import pytest

from voxcue.corpus.scores import read_scores, write_scores
from voxcue.corpus.trials import Trials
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
    ],
)
def test_score_files_of_other_toolkits(read, text):
    assert read(text) == [1.5, -2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b id/1.wav 1\n\n7 8 nan\n", ":3: '7 8 nan' has no finite score"),
        ("b id/1.wav -inf\n7 8 1\n", ":1: .* no finite score"),
        ("b id/1.wav 1,5\n7 8 1\n", ":1: .* no finite score"),
        ("b id/1.wav 1\n7 8\n", ":2: '7 8' has no score"),
        ("b id/1.wav 1\n8 7 1\n", r"lacks 1 of the 2 trials \(7 8\)"),
        ("b id/1.wav 1\n7 8 1\n7 8 2\n", "'7 8' two different scores"),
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
