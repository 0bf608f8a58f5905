import numpy as np
import pytest
from made_up import aligned, batch_of, trained_and_extracted
from scipy.stats import norm

from voxcue.representations.durations import StateDurations, WordDurations
from voxcue.verification.backends.gmm_ratio import GmmRatio

LEXICON = {"CAT": "K AE T", "AT": "AE T", "TACK": "T AE K"}


def corpus(**texts):
    random = np.random.default_rng(0)
    phones = {
        key: aligned(["SIL", *map(LEXICON.get, text.split())], lambda _: random.integers(1, 9, 3))
        for key, text in texts.items()
    }
    return batch_of(phones=phones, words=texts)


def test_state_statistics_give_the_log_likelihood_ratio_of_the_map_model(tmp_path):
    batch = corpus(background="CAT AT " * 40, enrolment="CAT " * 9, test="AT CAT AT", silent="")
    extractor = StateDurations(phones="phones", gaussians=1)
    values = trained_and_extracted(extractor, batch, tmp_path)
    assert "silent" not in values

    bank, ratios = extractor.load(tmp_path), []
    enrolment, test = (extractor.events(batch, key, bank) for key in ("enrolment", "test"))
    for phone, gmm in bank.items():
        adapted = (enrolment[phone].sum(axis=0) + 16 * gmm.means) / (len(enrolment[phone]) + 16)
        speaker, background = (norm(mean, gmm.variances**0.5) for mean in (adapted, gmm.means))
        ratios += [*(speaker.logpdf(test[phone]) - background.logpdf(test[phone])).ravel()]

    backend, prepared = GmmRatio(relevance=16), np.array([values["enrolment"], values["test"]])
    score = backend.enrol({}, prepared, [[0]])[0] @ backend.probe({}, prepared)[1]
    assert len(ratios) == 7 * 3
    assert score == pytest.approx(np.mean(ratios), abs=1e-5)


def test_a_rare_word_backs_off_to_its_phones(tmp_path):
    batch = corpus(background="CAT " * 40, test="CAT TACK CAT")
    extractor = WordDurations(phones="phones", words="words", gaussians=1)
    statistics = trained_and_extracted(extractor, batch, tmp_path)["test"]
    assert list(extractor.load(tmp_path)) == ["AE", "CAT: K AE T", "K", "T"]
    np.testing.assert_allclose(statistics[:, 0], [1, 2, 2, 2, 1, 1])
