"""conf/kaldi.conf on mock-ups of Kaldi's speaker recipes, with no word about their layout."""

import shutil
from functools import cache

import kaldi_mock_ups
import numpy as np
import pytest

from voxcue.cli import main
from voxcue.corpus.data_dirs import read_scp
from voxcue.corpus.intake import read_data
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import read_value
from voxcue.prepare import kaldi
from voxcue.verification.work import NORMALISED, SIDES

pytestmark = pytest.mark.skipif(not shutil.which("compute-vad"), reason="needs Kaldi")

SMALL = """include = "kaldi.conf"
augment.copies = 0
combiner.shrinkage = [1]
stream.mfcc_statistics = {gaussians = 4, passes = 0}
system.gmm.verify.eigenchannels = [2]
"""
RECIPES = {  # the background, how many lists there are, and whether the vectors can be used
    "sre08": ("train", 3, False),
    "sre10": ("train", 3, True),
    "sre16": ("swbd_sre", 3, True),
    "voxceleb": ("train", 1, True),
}


@pytest.fixture(scope="module")
def mock_up(tmp_path_factory):
    @cache
    def made(recipe):
        getattr(kaldi_mock_ups, recipe)(root := tmp_path_factory.mktemp(recipe))
        return root

    return made


@pytest.fixture
def work(tmp_path, monkeypatch):
    """Steps and their jobs run in this process, since starting Python takes most of a small run."""

    def at_once(_jobs, _name, function, calls, *_, **__):
        return iter([function(*arguments) for arguments in calls])

    monkeypatch.setattr("voxcue.engine.jobs.Jobs.map", at_once)
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".voxcue").touch()
    (tmp_path / "small.conf").write_text(SMALL)
    return tmp_path


def voxcue(words, *more):
    assert main([*words.split(), *map(str, more)]) == 0


@pytest.mark.parametrize("recipe", RECIPES)
def test_features_are_reused_and_the_pack_scores_as_the_recipe_did(recipe, mock_up, work):
    setup, (background, lists, has_vectors) = mock_up(recipe), RECIPES[recipe]
    voxcue("step configure --conf small.conf --systems", "gmm embedding" if has_vectors else "gmm")
    voxcue("step prepare-corpus kaldi", setup, "data")
    voxcue("step make-features data/train data/dev data/eval exp/streams")
    voxcue("step classify")
    voxcue("step verify")
    voxcue(
        "step combine --data data/dev data/eval --into scores --exp exp/verification",
        *("--sides", SIDES, "--scores", NORMALISED),
    )
    voxcue("step pack")
    assert len(list(work.glob("scores/eval-*/gmm.scores"))) == lists
    assert (work / "data/embeddings.ark").exists() == has_vectors

    theirs = read_scp(setup / "data" / background / "feats.scp")
    for key, place in read_scp(work / "data/train/feats.scp").items():
        ours, stored = read_value(place), read_value(theirs[key])
        assert ours.shape == stored.shape
        is_same = np.abs(ours - stored) <= np.abs(ours).max() / 2**15  # as stored in 16 bits
        assert is_same[:, 1:].mean() > 0.7  # the rest was cut out as silence

    # The pack gets the audio and any vectors, but no features or options.
    rows = [f"{r.id}\t{setup / r.source.split()[-1]}\n" for r in read_data("data/eval")]
    (work / "new.tsv").write_text("id\tpath\n" + "".join(rows))
    shutil.move("data", "gone")
    voxcue(
        "score --model model --data new.tsv --out new --nj 1",
        *(f"--{kind}=gone/trials/eval-core.{kind}" for kind in ("trials", "enroll")),
        *["--embeddings=gone/embeddings.ark"] * has_vectors,
    )
    for name in ("gmm", "fused"):
        folders = "new", "scores/eval-core"
        packs, recipes = (np.loadtxt(f"{folder}/{name}.scores", usecols=2) for folder in folders)
        assert np.ptp(recipes) > 0.01
        np.testing.assert_allclose(packs, recipes, atol=1e-4)


@pytest.mark.parametrize("has_logs", [True, False])
def test_the_genders_extractors_are_never_mixed(mock_up, tmp_path, caplog, has_logs):
    setup = tmp_path / "v1"
    shutil.copytree(mock_up("sre08"), setup, ignore=lambda *_: [] if has_logs else ["log"])
    assert "embeddings.ark" not in prepared(setup).files
    assert "hold vectors of different extractors" in caplog.text
    with pytest.raises(VoxcueError, match=r"_female and .*_male hold .*\[corpus\] vectors"):
        prepared(setup, vectors="exp/ivectors_*/ivector.scp")
    women = {"train": "data/train_female", "eval_trials": "data/*/*-female.trials"}
    assert prepared(setup, vectors="exp/*_female/ivector.scp", **women).files["embeddings.ark"]


def test_enrolments_and_tests_get_one_kind_of_speech_decisions(mock_up):
    def kinds(**options):
        sets = prepared(mock_up("sre08"), **options).sets
        return {"vad" in r.labels for split in ("train", "dev", "eval") for r in sets[split]}

    assert kinds() == {False}
    assert kinds(reuse_vad=True) == {True}
    with pytest.raises(VoxcueError, match=r"8 sides .* no vad\.scp"):
        kinds(reuse_vad=True, data=["data/sre08_train_*", "data/sre08_test_short3"])


def prepared(setup, **options):
    usual = {"data": "data/*", "dev_trials": [], "eval_trials": "data/*/*.trials", "scores": {}}
    return kaldi.prepare(setup, **usual | options)
