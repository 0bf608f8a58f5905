import numpy as np
import pytest

from voxcue.kaldi.programs import Kaldi
from voxcue.models.kneser_ney import (
    arpa_text,
    log_probabilities,
    perplexities,
    train_trigrams,
    trigram_codes,
)

SIZE = 6


def sentences(seed, count, size=SIZE):
    rng = np.random.default_rng(seed)
    return [rng.integers(size, size=rng.integers(0, 9)) for _ in range(count)]


def spelled(tokens):
    return ["<s>", *(f"w{token}" for token in tokens), "</s>"]


def test_probabilities_are_those_of_nltk():
    nltk = pytest.importorskip("nltk")
    training, tests = sentences(0, 30), sentences(1, 20)
    texts = [spelled(tokens) for tokens in training]
    oracles = {order: nltk.lm.KneserNeyInterpolated(order, discount=0.7) for order in (2, 3)}
    for order, oracle in oracles.items():
        ngrams = [nltk.everygrams(text, max_len=order) for text in texts]
        oracle.fit(ngrams, [word for text in texts for word in text])
    expected = [
        oracles[min(place + 1, 3)].score(text[place], text[max(place - 2, 0) : place])
        for text in map(spelled, tests)
        for place in range(1, len(text))
    ]
    model = train_trigrams(training, SIZE, discount=0.7)
    found = np.exp(log_probabilities(model, trigram_codes(tests, SIZE)))
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("history", [[], [0], [1, 2], [5, 5], [2, 5]])
@pytest.mark.parametrize("training", [sentences(2, 40, size=4), [np.array([], int)]])
def test_every_history_shares_out_all_probability_even_to_unseen_tokens(training, history):
    model = train_trigrams(training, SIZE)
    followed = [trigram_codes([np.array([*history, token])], SIZE)[-2] for token in range(SIZE)]
    ended = trigram_codes([np.array(history)], SIZE)[-1]
    found = np.exp(log_probabilities(model, np.array([*followed, ended])))
    assert found.min() > 0
    assert found.sum() == pytest.approx(1)


def test_kaldi_reads_the_same_perplexities_from_the_arpa_file(tmp_path):
    model, tests = train_trigrams(sentences(3, 30), SIZE), sentences(4, 10)
    (tmp_path / "lm.arpa").write_text(arpa_text(model, [f"w{i}" for i in range(SIZE)]))
    kaldi = Kaldi(tmp_path)
    kaldi.run("arpa2fst", "--disambig-symbol=#0", "--keep-symbols", "lm.arpa", "G.fst")
    kaldi.run("fstprint", "G.fst", "G.txt")
    rows = [line.split() for line in (tmp_path / "G.txt").read_text().splitlines()]
    arcs = {(r[0], r[2]): (r[1], float([*r, 0][4])) for r in rows if len(r) > 2}
    arcs |= {(r[0], "</s>"): (None, float([*r, 0][1])) for r in rows if len(r) <= 2}

    def perplexity(text):
        state, costs = rows[0][0], []
        for word in text[1:]:
            while (state, word) not in arcs:
                state, cost = arcs[state, "#0"]
                costs.append(cost)
            state, cost = arcs[state, word]
            costs.append(cost)
        return np.exp(sum(costs) / len(text[1:]))

    expected = [perplexity(spelled(tokens)) for tokens in tests]
    np.testing.assert_allclose(perplexities([model], tests)[:, 0], expected, rtol=1e-3)
