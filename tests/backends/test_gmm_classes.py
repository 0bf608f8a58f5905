import numpy as np
from made_up import OneBatch
from scipy.stats import norm

from voxcue.backends.gmm_classes import GmmClasses
from voxcue.corpus.recording import Recording
from voxcue.models.gmm import Gmm
from voxcue.pipeline import InputBatch
from voxcue.representations.compensated import CompensatedStatistics

BACKGROUND = Gmm(np.ones(1), np.zeros((1, 6)), np.ones((1, 6)))


def test_scores_are_likelihood_ratios_of_the_adapted_models():
    random = np.random.default_rng(0)
    *enrolled, test = (random.normal(mean, 1, (24, 6)) for mean in (1, 1, -1, 0.5))
    values = [BACKGROUND.statistics(frames) for frames in enrolled]
    model = GmmClasses().train(values, np.array([0, 0, 1]), np.arange(3))
    means = [sum(enrolled[:2]).sum(axis=0) / (48 + 16), enrolled[2].sum(axis=0) / (24 + 16)]
    ratios = [(norm.logpdf(test, mean) - norm.logpdf(test)).sum() / 24 for mean in means]
    scores = GmmClasses().score(model, [BACKGROUND.statistics(test)])
    np.testing.assert_allclose(scores, [ratios], rtol=1e-4)


def test_compensation_finds_speakers_through_a_strong_channel(tmp_path):
    random = np.random.default_rng(0)
    voices = random.normal(0, 1, (40, 6))
    recordings, raw = {}, {}
    for speaker, session in np.ndindex(40, 3):
        key, channel = f"{speaker}-{session}", random.normal(0, 4)
        recordings[key] = Recording(key, labels={"speaker": str(speaker)})
        raw[key] = BACKGROUND.statistics(random.normal(voices[speaker] + channel, 1, (300, 6)))
    batch = InputBatch(recordings, {"raw": raw}.get, load=None)
    extractor = CompensatedStatistics("raw", eigenchannels=1)
    extractor.train(OneBatch(batch), tmp_path)
    parts = extractor.extract(batch, extractor.load(tmp_path))

    def accuracy(table):
        enrolled, tests = ([table[f"{s}-{session}"] for s in range(40)] for session in (0, 1))
        model = GmmClasses().train(enrolled, np.arange(40), np.arange(40))
        return np.mean(GmmClasses().score(model, tests).argmax(axis=1) == np.arange(40))

    assert accuracy(raw) < 0.5
    assert accuracy({key: value["statistics"] for key, value in parts}) > 0.9
