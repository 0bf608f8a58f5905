import numpy as np
import pytest
from sklearn.svm import SVC

from voxcue.arrays import load_arrays, save_arrays
from voxcue.classification.backends.duration import Duration
from voxcue.classification.backends.ecoc import Ecoc, code_words
from voxcue.classification.backends.linear import LinearSvm
from voxcue.classification.backends.phonotactic import Perplexity
from voxcue.classification.backends.posteriors import Posteriors
from voxcue.classification.backends.probe import Probe
from voxcue.errors import VoxcueError
from voxcue.models.kneser_ney import perplexities, train_trigrams


def vector(label, rng):
    return np.append(rng.normal(4 * np.eye(12)[label]), 7).astype(np.float32)  # one is constant


def layers(label, rng):
    return np.stack([rng.normal(size=13), vector(label, rng)]).astype(np.float32)


def phones(label, rng):
    return rng.choice(8, size=80, p=(1 + 4 * np.eye(8)[label]) / 12).astype(np.int32)


def strings(label, rng):
    return np.concatenate([phones(label, rng), [-1], phones(7, rng), [-1]])


def counts(label, rng):
    return np.column_stack(np.unique(phones(label, rng) + 1, return_counts=True)).astype(np.float32)


def frames(label, rng):
    return np.ones(int(100 * 2 ** rng.normal(label, 0.1)))


def posteriors(label, rng):
    return np.log(rng.dirichlet(1 + 20 * np.eye(6)[5 - label]))


CLASSIFIERS = [
    (LinearSvm("rank"), vector),
    (LinearSvm("root", ngrams=8), counts),
    (Probe(), vector),
    (Probe(), layers),
    (Perplexity(), phones),
    (Perplexity(), strings),
    (Ecoc(), strings),
    (Duration(), frames),
    (Posteriors(), posteriors),
]


def sample(make, classes, seed):
    rng = np.random.default_rng(seed)
    return [make(label, rng) for label in classes]


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize(("classifier", "make"), CLASSIFIERS)
def test_every_classifier_learns_from_plain_arrays_and_scores_rows_alone(
    classifier, make, count, tmp_path
):
    classes, truth = np.arange(24 * count) % count, np.arange(40) % count
    speakers = np.arange(len(classes)) % (8 * count)
    save_arrays(tmp_path, classifier.train(sample(make, classes, 0), classes, speakers))
    model, tests = load_arrays(tmp_path), sample(make, truth, 1)
    scores = classifier.score(model, tests)
    assert np.mean(scores.argmax(axis=1) == truth) >= 0.9
    np.testing.assert_allclose(classifier.score(model, tests[3:4]), scores[3:4], atol=1e-4)


@pytest.mark.parametrize(("classifier", "make"), CLASSIFIERS)
def test_one_recording_of_each_class_gives_finite_scores(classifier, make):
    classes = np.arange(2)
    model = classifier.train(sample(make, classes, 0), classes, classes)
    assert np.isfinite(classifier.score(model, sample(make, classes, 1))).all()


def test_the_svm_is_scikit_learns_with_a_linear_kernel():
    classes = (np.arange(60) % 3 == 0).astype(int)
    vectors = np.array(sample(vector, classes, 0))
    spread = np.sqrt(vectors.var(axis=0).sum())
    oracle = SVC(kernel="linear", class_weight="balanced").fit(vectors / spread, classes)
    found = LinearSvm().score(LinearSvm().train(vectors, classes, np.arange(60)), vectors)
    np.testing.assert_allclose(found[:, 1], oracle.decision_function(vectors / spread), atol=0.01)


def test_the_probe_leans_on_the_layer_that_knows_the_class():
    classes = np.arange(100) % 2
    model = Probe().train(sample(layers, classes, 0), classes, np.arange(100))
    noise, signal = np.linalg.norm(model["weights"], axis=(1, 2))
    assert noise < 0.2 * signal


def test_the_probe_finds_a_class_that_lies_between_two_others():
    classes = np.arange(90) % 3
    values = np.random.default_rng(0).normal(classes[:, None], 0.3, (90, 4)).astype(np.float32)
    scores = Probe().score(Probe().train(values, classes, np.arange(90)), values)
    assert np.mean(scores.argmax(axis=1) == classes) > 0.95


def test_gathered_posteriors_count_every_other_language_against_the_one():
    heard = np.log([[0.9, 0.07, 0.03], [0.01, 0.89, 0.1]])
    classes, third_language = np.arange(2), [np.log([0.02, 0.01, 0.97])]
    for gather, expected in ((False, [0.02, 0.01]), (True, [0.02, 0.98])):
        model = Posteriors(gather).train(heard, classes, classes)
        np.testing.assert_allclose(np.exp(Posteriors().score(model, third_language)), [expected])


def test_the_matrix_holds_each_recognisers_perplexity_under_each_class():
    classes = np.arange(12) % 3
    values, tests = sample(strings, classes, 0), sample(strings, classes, 1)
    matrix = Perplexity().matrix(Perplexity().train(values, classes, classes), tests)
    trigrams = train_trigrams([value[81:-1] for value in values[2::3]], size=9)
    expected = perplexities([trigrams], [value[81:-1] for value in tests])
    np.testing.assert_allclose(matrix[:, 1, 2], expected[:, 0])

    second = Perplexity(recognizers=(1,))
    scores = second.score(second.train(values, classes, classes), tests)
    np.testing.assert_allclose(np.exp(-scores), matrix[:, 1])
    with pytest.raises(VoxcueError, match="there are 2"):
        Perplexity(recognizers=(2,)).train(values, classes, classes)


def test_unseen_phones_and_empty_strings_are_scored():
    classes = np.arange(4) % 2
    model = Perplexity().train(sample(strings, classes, 0), classes, classes)
    assert np.isfinite(Perplexity().score(model, [np.array([99, 50, -1, -1])])).all()


def test_four_classes_get_all_seven_splits_and_thirty_a_capped_code():
    code = code_words(4, 31)
    assert len({tuple(column * column[0]) for column in code.T}) == code.shape[1] == 7
    assert np.unique(code_words(30, 31), axis=0).shape == (30, 31)
