import numpy as np

from voxcue.audio.recording import Recording
from voxcue.evaluation.metrics import eer
from voxcue.verification.backends.cosine import Cosine

SIZE = 20
OFFSETS = 3 * np.random.default_rng(0).normal(size=(2, SIZE))
NUISANCE = 3 * np.random.default_rng(1).normal(size=(2, 2, SIZE))


def embeddings(seed, speakers=60, sides=4):
    """Two channels, each with its own offset and its own directions of noise."""
    random = np.random.default_rng(seed)
    who, channels = np.repeat(np.arange(speakers), sides), np.arange(speakers * sides) % 2
    vectors = random.normal(size=(speakers, SIZE))[who] + OFFSETS[channels]
    vectors += np.einsum("nk,nkd->nd", random.normal(size=(len(who), 2)), NUISANCE[channels])
    labels = [{"speaker": str(s), "channel": str(c)} for s, c in zip(who, channels, strict=True)]
    recordings = [Recording(str(row), labels=own) for row, own in enumerate(labels)]
    return vectors + 0.5 * random.normal(size=vectors.shape), recordings, who


def error_rate(model, enrolled=1):
    vectors, _, who = embeddings(3)
    cosine = Cosine()
    prepared = cosine.prepare(model, vectors)
    models = cosine.enrol(model, prepared, [range(s, s + enrolled) for s in range(0, len(who), 4)])
    scores = models @ cosine.probe(model, prepared[3::4]).T
    return eer(scores.ravel(), np.eye(len(models), dtype=bool).ravel())


def test_channels_are_compensated_without_the_tests_labels():
    vectors, recordings, _ = embeddings(2)
    unlabelled = [Recording(r.id, labels={"speaker": r.speaker}) for r in recordings]
    by_channel, pooled = (Cosine(0.1).train(vectors, each) for each in (recordings, unlabelled))
    assert error_rate(by_channel) < error_rate(pooled) < 15
    assert error_rate(by_channel, enrolled=3) < error_rate(by_channel)


def test_one_recording_a_speaker_leaves_the_centred_cosine(caplog):
    vectors = np.random.default_rng(4).normal(2, size=(5, SIZE))
    model = Cosine().train(vectors, [Recording(str(row)) for row in range(5)])
    prepared = Cosine().prepare(model, vectors)
    centred = vectors - vectors.mean(axis=0)
    np.testing.assert_allclose(prepared.T, centred.T / np.linalg.norm(centred, axis=1), atol=1e-6)
    assert "not whitened" in caplog.text
