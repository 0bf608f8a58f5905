import numpy as np
from made_up import trained_and_extracted

from voxcue.audio.recording import Recording
from voxcue.classification.backends.centroids import Centroids
from voxcue.engine.pipeline import InputBatch
from voxcue.models.gmm import Gmm
from voxcue.representations.supervectors import Supervectors

BACKGROUND = Gmm(np.ones(1), np.zeros((1, 6)), np.ones((1, 6)))


def test_compensation_finds_speakers_through_a_strong_channel(tmp_path):
    random = np.random.default_rng(0)
    voices = random.normal(0, 1, (40, 6))
    recordings, raw = {}, {}
    for speaker, session in np.ndindex(40, 3):
        key, channel = f"{speaker}-{session}", random.normal(0, 4)
        recordings[key] = Recording(key, labels={"speaker": str(speaker)})
        raw[key] = BACKGROUND.statistics(random.normal(voices[speaker] + channel, 1, (300, 6)))
    batch = InputBatch(recordings, {"raw": raw}.get, load=None)

    def accuracy(eigenchannels):
        extractor = Supervectors("raw", eigenchannels)
        table = trained_and_extracted(extractor, batch, tmp_path / str(eigenchannels))
        enrolled, tests = ([table[f"{s}-{session}"] for s in range(40)] for session in (0, 1))
        model = Centroids().train(enrolled, np.arange(40), np.arange(40))
        return np.mean(Centroids().score(model, tests).argmax(axis=1) == np.arange(40))

    assert accuracy(eigenchannels=0) < 0.5
    assert accuracy(eigenchannels=1) > 0.9
