import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from voxcue.kaldi.gmm_file import write_kaldi_gmm
from voxcue.kaldi.programs import kaldi_scratch
from voxcue.models.gmm import Gmm, estimate, train_gmm


@pytest.fixture(scope="module")
def frames():
    random = np.random.default_rng(0)
    centres = random.normal(0, 2, (6, 5))
    return (centres[random.integers(6, size=3000)] + random.normal(size=(3000, 5))).astype("f")


@pytest.fixture(scope="module")
def gmm(frames):
    return train_gmm(frames, 8)


@pytest.mark.filterwarnings("ignore:Best performing")
def test_an_em_step_is_scikit_learns(frames, any_device):
    start = Gmm(np.full(4, 0.25), frames[:4].astype(float), np.full((4, 5), 4.0))
    ours = estimate(start.moments(frames), start)
    theirs = GaussianMixture(
        4,
        covariance_type="diag",
        max_iter=1,
        reg_covar=0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
    ).fit(frames.astype(float))
    np.testing.assert_allclose(ours.weights, theirs.weights_, atol=1e-5)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-4)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, atol=1e-4)
    np.testing.assert_allclose(ours.posteriors(frames), theirs.predict_proba(frames), atol=1e-3)


def test_training_is_as_good_as_scikit_learns(frames, gmm):
    theirs = GaussianMixture(8, covariance_type="diag", random_state=0).fit(frames)
    assert gmm.log_likelihoods(frames).mean() > theirs.score(frames) - 0.05


def test_kaldi_reads_the_model_and_agrees_on_likelihoods(frames, gmm):
    with kaldi_scratch() as kaldi:
        write_kaldi_gmm(kaldi.folder / "ubm", gmm.weights, gmm.means, gmm.variances)
        theirs = kaldi.filter("gmm-global-get-frame-likes", {"a": frames}, "ubm")["a"]
    np.testing.assert_allclose(gmm.log_likelihoods(frames), theirs, atol=1e-3)


def test_top_gaussians_are_those_that_kaldi_selects(frames, gmm, any_device):
    with kaldi_scratch() as kaldi:
        write_kaldi_gmm(kaldi.folder / "ubm", gmm.weights, gmm.means, gmm.variances)
        kaldi.run("gmm-gselect", "--n=2", "ubm", kaldi.write("x", {"a": frames}), "ark:selected")
        selected = ("--gselect=ark:selected", "ubm")
        theirs = kaldi.filter("gmm-global-get-frame-likes", {"a": frames}, *selected)["a"]
    np.testing.assert_allclose(gmm.log_likelihoods(frames, top=2), theirs, atol=1e-3)
    assert theirs.mean() < gmm.log_likelihoods(frames).mean()
    winners = np.bincount(gmm.posteriors(frames).argmax(axis=1), minlength=8)
    np.testing.assert_allclose(gmm.moments(frames, top=1)[:, 0], winners, atol=1e-2)


def test_frames_in_columns_and_far_from_every_gaussian_are_summed(frames, gmm):
    far = np.asfortranarray(100.0 * frames, float)
    sums = gmm.moments(far, order=1)
    np.testing.assert_allclose(sums[:, 0], gmm.posteriors(far).sum(axis=0), atol=0.1)
    np.testing.assert_allclose(sums[:, 1:].sum(axis=0), far.sum(axis=0), rtol=1e-3)
    assert not gmm.moments(far[:0]).any()


def test_map_moves_each_mean_by_its_share_of_the_evidence(frames, gmm):
    own = frames[:200] + 0.5
    posteriors = gmm.posteriors(own)
    expected = (posteriors.T @ own + 16 * gmm.means) / (posteriors.sum(axis=0)[:, None] + 16)
    np.testing.assert_allclose(gmm.adapted(own, 16).means, expected, atol=1e-4)


def test_too_many_gaussians_are_capped_and_a_constant_dimension_is_harmless(frames, caplog):
    few = np.column_stack([frames[:50], np.ones(50, "f")])
    gmm = train_gmm(few, 64)
    assert "hold 5 Gaussians, not 64" in caplog.text
    assert np.isfinite(gmm.statistics(few)).all()
