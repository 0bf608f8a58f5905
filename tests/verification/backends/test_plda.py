import numpy as np
import pytest

from voxcue.audio.recording import Recording
from voxcue.kaldi.archives import write_table
from voxcue.kaldi.programs import Kaldi
from voxcue.verification.backends.plda import Plda

random = np.random.default_rng(0)
SPEAKERS = np.arange(60).repeat(random.integers(1, 9, 60))
VOICES = random.normal(size=(60, 12))[SPEAKERS] * np.linspace(0.2, 2, 12)
VECTORS = (5 + (VOICES + random.normal(size=VOICES.shape)) @ random.normal(size=(12, 12))).astype(
    "f"
)
IDS = [f"u{row:03}" for row in range(len(VECTORS))]
RECORDINGS = [Recording(k, labels={"speaker": str(s)}) for k, s in zip(IDS, SPEAKERS, strict=True)]
GROUPS = [[0], [10, 11], [20, 21, 22, 23, 24]]


def scores(plda, model):
    rows = plda.prepare(model, VECTORS)
    return plda.enrol(model, rows, GROUPS) @ plda.probe(model, rows[:30]).T


def test_it_gives_the_scores_of_kaldis_lda_and_plda(tmp_path):
    write_table(tmp_path / "all.ark", dict(zip(IDS, VECTORS, strict=True)))
    write_table(tmp_path / "utt2spk", {r.id: r.speaker for r in RECORDINGS})
    spoken = {str(s): " ".join(np.array(IDS)[s == SPEAKERS]) for s in range(60)}
    write_table(tmp_path / "spk2utt", spoken)
    write_table(
        tmp_path / "models", {str(n): " ".join(IDS[r] for r in g) for n, g in enumerate(GROUPS)}
    )
    (tmp_path / "trials").write_text("".join(f"{n} {key}\n" for n in range(3) for key in IDS[:30]))
    for line in (
        "ivector-subtract-global-mean ark:all.ark ark:centred.ark",
        "ivector-compute-lda --dim=8 ark:centred.ark ark:utt2spk lda.mat",
        "transform-vec lda.mat ark:centred.ark ark:projected.ark",
        "ivector-normalize-length ark:projected.ark ark:sized.ark",
        "ivector-compute-plda ark:spk2utt ark:sized.ark plda",
        "ivector-mean ark:models ark:sized.ark ark:means.ark ark:n.ark",
        "ivector-plda-scoring --num-utts=ark:n.ark plda ark:means.ark ark:sized.ark trials out",
    ):
        Kaldi(tmp_path).run(*line.split())
    plda = Plda(dimensions=8, smoothing=0)
    ours = scores(plda, plda.train(VECTORS, RECORDINGS))
    np.testing.assert_allclose(ours.ravel(), np.loadtxt(tmp_path / "out", usecols=2), atol=2e-3)


def test_batches_give_the_model_of_the_whole():
    batches = np.array_split(np.random.default_rng(1).permutation(len(VECTORS)), 7)
    model = Plda().train_in_passes(
        lambda summed: (summed(VECTORS[b], SPEAKERS[b]) for b in batches)
    )
    whole = Plda().train(VECTORS, RECORDINGS)
    np.testing.assert_allclose(scores(Plda(), model), scores(Plda(), whole), atol=2e-3)


@pytest.mark.parametrize("rows", [[0, 1, 10, 11], [0, 10, 20]])
def test_a_handful_of_vectors_give_finite_scores(rows):
    model = Plda().train(VECTORS[rows], [RECORDINGS[row] for row in rows])
    assert np.isfinite(scores(Plda(), model)).all()
