import numpy as np
import pytest
from made_up import batch_of, trained_and_extracted
from sklearn.feature_extraction.text import CountVectorizer

from voxcue.errors import VoxcueError
from voxcue.models.ngrams import commonest_ngrams, ngram_frequencies
from voxcue.representations.word_ngrams import WordNgrams

WORDS = ["WALK", "WALKED", "WALKING", "TALK", "TALKED", "TALKING"]
TEXTS = {f"r{n}": " ".join(np.random.default_rng(n).choice(WORDS, 40 + n)) for n in range(4)}


def test_frequencies_are_scikit_learns(tmp_path):
    batch = batch_of(words={**TEXTS, "mute": ""})
    counts = list(trained_and_extracted(WordNgrams("words"), batch, tmp_path).values())
    found = ngram_frequencies(counts, commonest_ngrams(counts, 10**6))
    expected = CountVectorizer(ngram_range=(1, 3)).fit_transform(TEXTS.values()).toarray()
    expected = expected / expected.sum(axis=1, keepdims=True)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, rtol=1e-5)
    assert batch.skipped == {"mute": "no words"}


def test_ngrams_that_were_not_chosen_count_only_in_the_total():
    codes = commonest_ngrams([np.array([[7, 2], [3, 1]]), np.array([[5, 4], [3, 0.5]])], 2)
    test = np.array([[1, 1], [7, 2], [6, 3], [9, 4]])
    np.testing.assert_allclose(ngram_frequencies([test], codes), [[0, 0.2]])


def test_pieces_describe_a_word_that_training_never_saw(tmp_path):
    extractor = WordNgrams("words", order=1, pieces=500)
    seen = trained_and_extracted(extractor, batch_of(words=TEXTS), tmp_path).values()
    ((_, unseen),) = extractor.extract(batch_of(words={"a": "TWEAKING"}), extractor.load(tmp_path))
    assert ngram_frequencies([unseen], commonest_ngrams(list(seen), 500)).sum() > 0


def test_fewer_pieces_than_letters_are_refused(tmp_path):
    with pytest.raises(VoxcueError, match="pieces = 4"):
        trained_and_extracted(WordNgrams("words", pieces=4), batch_of(words=TEXTS), tmp_path)
